package ocr_test

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/cep/ocr"
	"github.com/unavez/unavez/internal/cep/receipt/receipttest"
	"github.com/unavez/unavez/internal/cep/receipt/scan"
	"github.com/unavez/unavez/internal/files/pdfout"
	"github.com/unavez/unavez/internal/value/fault"
)

// pdfOf returns a PDF with a page for each text. A line that says "logo" is an image.
func pdfOf(pages ...string) []byte {
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Subtype /Image /Length 0 >>\nstream\n\nendstream"}
	var kids strings.Builder
	for _, text := range pages {
		content := "BT /F 10 Tf 20 TL 50 700 Td (" + strings.ReplaceAll(text, "\n", ") Tj T* (") + ") Tj ET"
		content = strings.Replace(content, "(logo) Tj", "/Logo Do", 1)
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Parent 2 0 R /Contents %d 0 R /Resources << /XObject << /Logo 3 0 R >> "+
				"/Font << /F << /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>", len(objects)+2),
			fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Count %d /Kids [%s] >>", len(pages), &kids)
	return pdfout.File(objects...)
}

// drawer is an engine that draws blank pages, and sees on each the words that it has been given for it.
type drawer struct {
	pages map[int][]scan.Word
	drawn []int
	err   error
}

func (d *drawer) DrawPage(_ context.Context, _ []byte, number int) (*image.Gray, error) {
	d.drawn = append(d.drawn, number)
	if d.err != nil {
		return nil, d.err
	}
	return image.NewGray(image.Rect(0, 0, 300, 700)), nil
}

func (d *drawer) ReadImage(context.Context, *image.Gray) ([]scan.Word, error) {
	return slices.Clone(d.pages[d.drawn[len(d.drawn)-1]]), nil
}

const (
	firstPayment  = "Importe: $40.00\nFecha: 28/10/2026\nClave de rastreo: AB1234567"
	secondPayment = "Banco emisor: HSBC\nImporte: $90.00\nFecha: 29/10/2026\nClave de rastreo: CD7654321"
	cover         = "Banco Multiva\nLe enviamos el aviso que ha pedido en la hoja que sigue"
)

func TestTextLayerIsReadWithNoEngine(t *testing.T) {
	for _, layout := range receipttest.Layouts() {
		payment := layout.NewPayment(7)
		got, err := ocr.Reader{}.Read(t.Context(), append([]byte("\r\n"), layout.PDF(payment)...))
		if err != nil || !layout.Shows(payment, got) {
			t.Errorf("%s: %v\n got %+v\nwant %+v", layout.Name, err, got, layout.Truth(payment))
		}
	}
}

func TestPagesAreJoinedButPaymentsAreNot(t *testing.T) {
	for name, c := range map[string]struct {
		file   []byte
		sender string
	}{
		"after a cover": {pdfOf(cover, firstPayment), "40132"},
		"over two pages": {
			pdfOf(cover+"\nImporte: $40.00\nClave de rastreo:",
				"AB1234567\nFecha: 28/10/2026\nGracias por su pago de hoy"),
			"40132",
		},
		"before another": {pdfOf(firstPayment+"\nGracias", secondPayment), ""},
	} {
		got, err := ocr.Reader{}.Read(t.Context(), c.file)
		if err != nil || got.TrackingKey != "AB1234567" || got.Amount != "40.00" || got.SenderBank != c.sender {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestAReceiptThatRunsOverIsReadAsOne(t *testing.T) {
	printed := func(text string) string {
		return "12/11/26, 9:41 Banca por internet\n" + text + "\nhttps://bank.example/print"
	}
	const (
		paid  = "Banco emisor: HSBC\nFecha: 28/10/2026\nImporte: $40.00\n"
		key   = "Clave de rastreo: AB1234567\n"
		payee = "Cuenta destino: 646180000000030011"
	)
	for name, file := range map[string][]byte{
		"the total and the key last": pdfOf(printed(paid+payee), printed("Banco emisor: HSBC\nTotal: $40.00\n"+key)),
		"the account last":           pdfOf(printed(paid+key), printed(payee)),
		"a label parted from its value": pdfOf(printed(paid+payee+"\nClave de rastreo"),
			printed("AB1234567\nReferencia: 77")),
	} {
		got, err := ocr.Reader{}.Read(t.Context(), file)
		if err != nil || got.TrackingKey != "AB1234567" || got.Amount != "40.00" || got.SendDate != "2026-10-28" ||
			got.Account != "646180000000030011" || len(got.Doubtful) > 0 {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestTextInAFontWithItsOwnCodesIsReadAsAPicture(t *testing.T) {
	garbled := strings.Repeat("\x01\x02\x03 ab\x04\x05 ", 6) + "\n$16\n5HFLERGHODWUDQ"
	payment := receipttest.HSBC.NewPayment(1)
	engine := drawer{pages: map[int][]scan.Word{1: receipttest.HSBC.Words(payment)}}
	got, err := ocr.Reader{Engine: &engine}.Read(t.Context(), pdfOf(garbled))
	if err != nil || !receipttest.HSBC.Shows(payment, got) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestValuesWhoseLabelsAreAPictureAreReadWithIt(t *testing.T) {
	payment := receipttest.HSBC.NewPayment(1)
	truth := receipttest.HSBC.Truth(payment)
	file := pdfOf("logo\n" + truth.TrackingKey + "\n$5.00\n28/12/2026\n0048213377\n778899")
	if got, err := (ocr.Reader{}).Read(t.Context(), file); err != nil || !got.Doubts("amount") {
		t.Errorf("with no engine: got %+v, %v", got, err)
	}
	engine := drawer{pages: map[int][]scan.Word{1: receipttest.HSBC.Words(payment)}}
	got, err := ocr.Reader{Engine: &engine}.Read(t.Context(), file)
	if err != nil || !receipttest.HSBC.Shows(payment, got) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestPagesWithNoTextAreDrawnUntilOneHoldsAPayment(t *testing.T) {
	payment := receipttest.HSBC.NewPayment(1)
	engine := drawer{pages: map[int][]scan.Word{2: receipttest.HSBC.Words(payment)}}
	got, err := ocr.Reader{Engine: &engine}.Read(t.Context(), pdfOf("logo", "logo", "logo"))
	if err != nil || !receipttest.HSBC.Shows(payment, got) || !slices.Equal(engine.drawn, []int{1, 2}) {
		t.Errorf("got %+v, %v, from the pages %v", got, err, engine.drawn)
	}
}

func TestPictureFillsInWhatTheTextLacksAndOverrulesNothing(t *testing.T) {
	file := pdfOf("logo\n" + firstPayment + "\nGracias")
	seen := receipttest.HSBC.Words(receipttest.HSBC.NewPayment(1))
	got, err := ocr.Reader{Engine: &drawer{pages: map[int][]scan.Word{1: seen}}}.Read(t.Context(), file)
	if err != nil || got.SenderBank != "40021" || got.TrackingKey != "AB1234567" || got.SendDate != "2026-10-28" {
		t.Errorf("got %+v, %v", got, err)
	}

	absent := drawer{err: fault.New(fault.OCRUnavailable, "Install it")}
	if got, err := (ocr.Reader{Engine: &absent}).Read(t.Context(), file); err != nil || got.TrackingKey != "AB1234567" {
		t.Errorf("with nothing to draw it: got %+v, %v", got, err)
	}
	if _, err := (ocr.Reader{Engine: &absent}).Read(t.Context(),
		pdfOf("logo")); fault.CodeOf(err) != fault.OCRUnavailable {
		t.Errorf("with nothing to draw a scan: got %v", err)
	}
}

func TestALogoSettlesASenderThatTheTextLeavesInDoubt(t *testing.T) {
	file := pdfOf("logo\nAv. Azteca 100\n" + firstPayment + "\nGracias")
	seen := receipttest.HSBC.Words(receipttest.HSBC.NewPayment(1))
	got, err := ocr.Reader{Engine: &drawer{pages: map[int][]scan.Word{1: seen}}}.Read(t.Context(), file)
	if err != nil || got.SenderBank != "40021" {
		t.Errorf("got %+v, %v", got, err)
	}
}
