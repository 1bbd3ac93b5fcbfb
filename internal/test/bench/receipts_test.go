//go:build integration && linux

package bench

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/unavez/unavez/internal/cep/receipt/drawn"
	"github.com/unavez/unavez/internal/test/apitest"
	"github.com/unavez/unavez/internal/test/apitest/binary"
)

// BenchmarkReceipts times whole requests to `unavez serve`, with the processes that it starts. It sends some
// receipts of the tuning set in each kind of file.
func BenchmarkReceipts(b *testing.B) {
	const perKind = 9
	merchant := binary.Serve(b, binary.Build(b), b.TempDir()).NewMerchant(b)
	for name, forms := range map[string][]drawn.Form{
		"pdf-with-text": {drawn.PDF}, "image": {drawn.Screenshot, drawn.Chat, drawn.Photo},
	} {
		b.Run(name, func(b *testing.B) {
			var elapsed []time.Duration
			for file, truth := range drawnFiles(b, forms, perKind) {
				var answer apitest.Response
				elapsed = append(elapsed, timed(func() {
					answer = merchant.Post("/v1/validate-ocr", apitest.M{"image": []byte(file)})
				}))
				answer.Is(http.StatusOK, "data.ocr.amount", truth.Amount)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(milliseconds(median(elapsed)), "median-ms")
			b.ReportMetric(milliseconds(slices.Max(elapsed)), "slowest-ms")
		})
	}
}

// drawnFiles returns what each file shows, by its content. Chromium has ended by then.
func drawnFiles(b *testing.B, forms []drawn.Form, count int) map[string]drawn.Truth {
	receipts, err := drawn.Receipts(drawn.Tuning)
	must(b, err)
	browser, err := drawn.StartBrowser(b.Context())
	must(b, err)
	defer browser.Close()
	files := map[string]drawn.Truth{}
	receipts = slices.DeleteFunc(receipts, func(r drawn.Receipt) bool { return !slices.Contains(forms, r.Form) })
	for i, r := range receipts {
		if i%(len(forms)+1) == 0 && len(files) < count { // Each is of another layout, and the forms take turns.
			file, err := browser.Make(r)
			must(b, err)
			files[string(file)] = r.Truth
		}
	}
	return files
}
