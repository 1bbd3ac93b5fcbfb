package ocr_test

import (
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/cep/ocr"
	"github.com/unavez/unavez/internal/cep/receipt"
	"github.com/unavez/unavez/internal/cep/receipt/scan"
)

// uprightOnly is a cheap engine that sees its rows only if a page has its ink at the top left.
type uprightOnly struct {
	// rows each have a label and a value, parted by a tab.
	rows []string
	// unread is what it makes of a line that is shown to it alone.
	unread string
	pages  int
}

func (e *uprightOnly) ReadImage(_ context.Context, page *image.Gray) (words []scan.Word, err error) {
	const enlargement, onDot = 3, 21
	e.pages++
	if page.Rect.Dx() < page.Rect.Dy() || page.GrayAt(enlargement*onDot+1, enlargement*onDot+1).Y > 128 {
		return nil, nil
	}
	for row, text := range e.rows {
		for column, cell := range strings.Split(text, "\t") {
			left, top := float64(100+250*column), float64(10+45*row)
			box := scan.Box{Left: left, Top: top, Right: left + 150, Bottom: top + 30}
			words = append(words, scan.Word{Text: cell, Box: box, Confidence: 0.95})
		}
	}
	return words, nil
}

// ReadLines agrees with ReadImage about each value, in the order in which they are checked.
func (e *uprightOnly) ReadLines(_ context.Context, lines []*image.Gray) (texts []string, err error) {
	const looksEach = 3
	if len(lines) == 1 {
		return []string{e.unread}, nil
	}
	for i := range lines {
		if i/looksEach >= len(e.rows) {
			return nil, errors.New("more lines than values")
		}
		_, value, _ := strings.Cut(e.rows[i/looksEach], "\t")
		texts = append(texts, value)
	}
	return texts, nil
}

func paymentOn(dateRow string) []string {
	return []string{"Importe\t$40.00", dateRow, "Referencia\t81026", "Banco emisor\tMultiva"}
}

func TestAPictureThatIsNotUprightIsTurned(t *testing.T) {
	for name, c := range map[string]struct{ page, dot image.Rectangle }{
		"on its right side": {image.Rect(0, 0, 100, 200), image.Rect(77, 20, 80, 23)},
		"on its left side":  {image.Rect(0, 0, 100, 200), image.Rect(20, 177, 23, 180)},
		"upside down":       {image.Rect(0, 0, 200, 100), image.Rect(177, 77, 180, 80)},
	} {
		page := image.NewGray(c.page)
		draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(page, c.dot, image.Black, image.Point{}, draw.Src)
		engine := uprightOnly{rows: paymentOn("Fecha\t28/10/2026")}
		if got, err := (ocr.Reader{Engine: &engine}).Read(t.Context(), pngOf(t, page)); err != nil || !got.IsWhole() {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestLegibleTextWithNoPaymentIsNotTurned(t *testing.T) {
	engine := uprightOnly{rows: []string{"Hola\tbuenas", "tardes\tamiga"}}
	_, err := ocr.Reader{Engine: &engine}.Read(t.Context(), pngOf(t, dotAtTopLeft(color.White, color.Black)))
	if err != nil || engine.pages != 2 {
		t.Errorf("%d pages were read: %v", engine.pages, err)
	}
}

// withPaleStrokes returns a page with a row of strokes, which are as high as its text at 9 pixels.
func withPaleStrokes(count, high int) image.Image {
	const pale = 200
	page := dotAtTopLeft(color.White, color.Black)
	for i := range count {
		stroke := image.Rect(0, 0, 2, high).Add(image.Pt(20+5*i, 70))
		draw.Draw(page, stroke, image.NewUniform(color.Gray{Y: pale}), image.Point{}, draw.Src)
	}
	return page
}

func TestABareDateIsDoubtedIfAnotherWasLeftUnread(t *testing.T) {
	for name, c := range map[string]struct {
		label, unread string
		strokes, high int
		isDoubted     bool
	}{
		"a pale line":           {"Fecha", "21/10/2026", 20, 9, true},
		"its label alone":       {"Fecha", "Fecha de operación", 20, 9, true},
		"an illegible line":     {"Fecha", "~ 2l .", 20, 9, true},
		"a button":              {"Fecha", "Compartir", 20, 9, false},
		"an icon":               {"Fecha", "21/10/2026", 4, 9, false},
		"a barcode":             {"Fecha", "21/10/2026", 20, 25, false},
		"the operation's label": {"Fecha de pago", "21/10/2026", 20, 9, false},
	} {
		page := withPaleStrokes(c.strokes, c.high)
		engine := uprightOnly{rows: paymentOn(c.label + "\t28/10/2026"), unread: c.unread}
		got, err := ocr.Reader{Engine: &engine}.Read(t.Context(), pngOf(t, page))
		if err != nil || got.Doubts(receipt.FieldSendDate) != c.isDoubted || (engine.pages > 1) != c.isDoubted {
			t.Errorf("%s: got %+v, %v, from %d pages", name, got, err, engine.pages)
		}
	}
}

func TestAHeadingThatWasPassedOverNamesTheSender(t *testing.T) {
	engine := uprightOnly{rows: paymentOn("Fecha de pago\t28/10/2026")[:3], unread: "| spin by OXXO"}
	got, err := ocr.Reader{Engine: &engine}.Read(t.Context(), pngOf(t, withPaleStrokes(20, 9)))
	if err != nil || got.SenderBank != "90728" {
		t.Errorf("got %+v, %v", got, err)
	}
}

// costly is an engine that is called once for a file, as Textract is.
type costly struct{ engine uprightOnly }

func (c *costly) ReadImage(ctx context.Context, page *image.Gray) ([]scan.Word, error) {
	return c.engine.ReadImage(ctx, page)
}

func (c *costly) ReadPDF(ctx context.Context, _ []byte) ([]scan.Word, error) {
	return c.ReadImage(ctx, image.NewGray(image.Rect(0, 0, 600, 300)))
}

func TestACostlyEnginesBareDateIsDoubtedUnlessEveryLineIsSeenToBeRead(t *testing.T) {
	scanned, err := os.ReadFile("testdata/boxed-form-outlines.pdf")
	must(t, err)
	for name, c := range map[string]struct {
		label     string
		file      []byte
		isDoubted bool
	}{
		"an unread line":               {"Fecha", pngOf(t, withPaleStrokes(20, 9)), true},
		"an icon":                      {"Fecha", pngOf(t, withPaleStrokes(4, 9)), false},
		"the operation's label":        {"Fecha de pago", pngOf(t, withPaleStrokes(20, 9)), false},
		"a scan, which is never drawn": {"Fecha", scanned, true},
		"a scan with that label":       {"Fecha de pago", scanned, false},
	} {
		engine := costly{uprightOnly{rows: paymentOn(c.label + "\t28/10/2026")}}
		got, err := ocr.Reader{Engine: &engine}.Read(t.Context(), c.file)
		must(t, err)
		if !got.IsWhole() || got.Doubts(receipt.FieldSendDate) != c.isDoubted || engine.engine.pages != 1 {
			t.Errorf("%s: got %+v, from %d pages", name, got, engine.engine.pages)
		}
	}
}

func TestTheDayOfReadingHelpsToDateAPicture(t *testing.T) {
	now := func() time.Time { return time.Date(2026, time.September, 3, 18, 0, 0, 0, time.UTC) }
	for printed, c := range map[string]struct {
		date      string
		isDoubted bool
	}{
		"01/09/2026":      {"2026-09-01", false},
		"04/05/2026":      {"2026-05-04", true},
		"10/05/2026":      {"2026-05-10", false}, // October is yet to come.
		"09/01/2026":      {"2026-09-01", true},
		"05/11/2026":      {"2026-05-11", true}, // November is yet to come.
		"1 de septiembre": {"2026-09-01", true},
	} {
		engine := uprightOnly{rows: paymentOn("Fecha\t" + printed)}
		file := pngOf(t, dotAtTopLeft(color.White, color.Black))
		got, err := ocr.Reader{Engine: &engine, Now: now}.Read(t.Context(), file)
		if err != nil || got.SendDate != c.date || got.Doubts(receipt.FieldSendDate) != c.isDoubted {
			t.Errorf("%s: got %+v, %v", printed, got, err)
		}
	}
}
