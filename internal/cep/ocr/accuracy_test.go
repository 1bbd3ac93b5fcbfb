//go:build integration

package ocr_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"maps"
	"slices"
	"testing"

	"github.com/unavez/unavez/internal/cep/ocr"
	"github.com/unavez/unavez/internal/cep/ocr/tesseract"
	"github.com/unavez/unavez/internal/cep/receipt"
	"github.com/unavez/unavez/internal/cep/receipt/drawn"
	"github.com/unavez/unavez/internal/cep/receipt/receipttest"
	"github.com/unavez/unavez/internal/cep/receipt/scan"
	"github.com/unavez/unavez/internal/value/spei"
)

// patient is Tesseract with no time limit, so that a busy machine does not change what is read.
type patient struct{ engine tesseract.Engine }

func (p patient) ReadImage(ctx context.Context, page *image.Gray) ([]scan.Word, error) {
	return p.engine.ReadImage(context.WithoutCancel(ctx), page)
}

func (p patient) ReadLines(ctx context.Context, lines []*image.Gray) ([]string, error) {
	return p.engine.ReadLines(context.WithoutCancel(ctx), lines)
}

func (p patient) DrawPage(ctx context.Context, file []byte, number int) (*image.Gray, error) {
	return p.engine.DrawPage(context.WithoutCancel(ctx), file, number)
}

func TestSamplesThatNeedAnEngineAreRead(t *testing.T) {
	for name, want := range samples(t) {
		if !hasText(name) {
			readSample(t, patient{}, name, want)
		}
	}
}

func TestKeyCutByTheImagesEdgeIsNeverTrusted(t *testing.T) {
	layout := receipttest.Unfamiliar
	payment := layout.NewPayment(1)
	words := layout.Words(payment)
	key := words[len(words)-1].Box
	whole, err := png.Decode(bytes.NewReader(layout.PNG(payment)))
	must(t, err)
	for name, kept := range map[string]image.Rectangle{
		"right":  image.Rect(0, 0, int(key.Right)-60, whole.Bounds().Dy()),
		"bottom": image.Rect(0, 0, whole.Bounds().Dx(), int(key.Middle())),
	} {
		got, err := ocr.Reader{Engine: patient{}}.Read(t.Context(), pngOf(t, whole.(*image.RGBA).SubImage(kept)))
		if err != nil || !got.KeyCropped && !got.Doubts(receipt.FieldTrackingKey) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

// verdict compares a reading with what its receipt shows.
type verdict struct {
	// missed names the values needed for a lookup that are not right, and silent every value that is wrong but not
	// doubted.
	missed, silent []string
	isDoubted      bool
}

func judge(r receipt.Reading, truth drawn.Truth) (v verdict) {
	compare := func(field, got, want string, isNeeded bool) {
		if got != want && isNeeded {
			v.missed = append(v.missed, field)
		}
		if got != want && got != "" && !r.Doubts(field) {
			v.silent = append(v.silent, field)
		}
		v.isDoubted = v.isDoubted || isNeeded && r.Doubts(field)
	}
	receiver, _ := spei.BankOfCLABE(truth.Account)
	compare(receipt.FieldTrackingKey, r.TrackingKey, truth.TrackingKey, true)
	compare(receipt.FieldReference, r.NumericReference, truth.NumericReference, truth.TrackingKey == "")
	compare(receipt.FieldAmount, r.Amount, truth.Amount, true)
	compare(receipt.FieldSendDate, r.SendDate, truth.SendDate, true)
	compare(receipt.FieldSenderBank, r.SenderBank, truth.SenderBank, true)
	compare(receipt.FieldSendTime, r.SendTime[:min(len(r.SendTime), len("hh:mm"))], truth.SendTime, false)
	compare(receipt.FieldReceiverBank, r.ReceiverBank, receiver.Code, false)
	compare(receipt.FieldAccount, r.Account, truth.Account, false)
	compare(receipt.FieldAccountEnding, r.AccountEnding, truth.Account[len(truth.Account)-len(r.AccountEnding):], false)
	return v
}

// readDrawn makes and reads the receipts of a set that are wanted.
func readDrawn(t testing.TB, set drawn.Set, wanted func(drawn.Receipt) bool, visit func(drawn.Receipt, verdict)) {
	receipts, err := drawn.Receipts(set)
	must(t, err)
	browser, err := drawn.StartBrowser(t.Context())
	must(t, err)
	defer browser.Close()
	for _, r := range receipts {
		if !wanted(r) {
			continue
		}
		file, err := browser.Make(r)
		must(t, err)
		got, err := ocr.Reader{Engine: patient{}}.Read(t.Context(), file)
		must(t, err)
		v := judge(got, r.Truth)
		if len(v.missed)+len(v.silent) > 0 {
			t.Logf("%s: missed %v, silently wrong %v\n got %+v\nwant %+v", r.Name, v.missed, v.silent, got, r.Truth)
		}
		visit(r, v)
	}
}

func TestTuningReceiptsAreRead(t *testing.T) {
	// One picture for each thing that is done to an image. BenchmarkAccuracy reads them all.
	pictures := []string{
		"azteca-short.chat", "bancoppel-app.photo", "banxico-status-row.screenshot", "banxico-status.scan",
		"bbva-movement.chat", "kuspit-fields.photo", "mercado-pago.chat", "santander-detail.screenshot",
		"hey-dark-receipt.chat",
	}
	// These PDFs give thin or divided evidence for a value, such as a sender named only by its logo.
	doubted := []string{
		"afirme-ticket-b.pdf", "bancoppel-express-reference.pdf", "banregio-email-b.pdf", "base-baseinet.pdf",
		"bbva-printed-mail.pdf", "kuspit-payout-mail.pdf", "multiva-movement-detail.pdf",
	}
	count := 0
	isWanted := func(r drawn.Receipt) bool { return r.Form == drawn.PDF || slices.Contains(pictures, r.Name) }
	readDrawn(t, drawn.Tuning, isWanted, func(r drawn.Receipt, v verdict) {
		if len(v.missed)+len(v.silent) > 0 || r.Form == drawn.PDF && v.isDoubted != slices.Contains(doubted, r.Name) {
			t.Errorf("%s: %+v", r.Name, v)
		}
		if r.Form != drawn.PDF {
			count++
		}
	})
	if count != len(pictures) {
		t.Errorf("%d of the %d pictures were found", count, len(pictures))
	}
}

// BenchmarkAccuracy counts, for each set and kind of file, the receipts whose key, amount, date and sender are all
// right; those of them that doubt one of the four; and those with any value that is wrong but not doubted.
func BenchmarkAccuracy(b *testing.B) {
	kinds := map[string][]drawn.Form{
		"pdf": {drawn.PDF}, "scan": {drawn.Scan}, "image": {drawn.Screenshot, drawn.Chat, drawn.Photo},
	}
	for _, set := range []drawn.Set{drawn.Tuning, drawn.HeldOut} {
		for _, kind := range slices.Sorted(maps.Keys(kinds)) {
			b.Run(fmt.Sprint(set, "/", kind), func(b *testing.B) {
				var counts map[string]float64
				for b.Loop() {
					counts = map[string]float64{"receipts": 0, "right": 0, "right-but-doubted": 0, "silently-wrong": 0}
					isWanted := func(r drawn.Receipt) bool { return slices.Contains(kinds[kind], r.Form) }
					readDrawn(b, set, isWanted, func(_ drawn.Receipt, v verdict) { v.addTo(counts) })
				}
				for unit, count := range counts {
					b.ReportMetric(count, unit)
				}
				b.ReportMetric(0, "ns/op") // Most of the time is Chromium's.
			})
		}
	}
}

func (v verdict) addTo(counts map[string]float64) {
	for unit, isSo := range map[string]bool{
		"receipts": true, "right": len(v.missed) == 0, "right-but-doubted": len(v.missed) == 0 && v.isDoubted,
		"silently-wrong": len(v.silent) > 0,
	} {
		if isSo {
			counts[unit]++
		}
	}
}
