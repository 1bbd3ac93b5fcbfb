package ocr

import (
	"context"
	"errors"

	"github.com/unavez/unavez/internal/cep/ocr/pdftext"
	"github.com/unavez/unavez/internal/cep/receipt"
	"github.com/unavez/unavez/internal/cep/receipt/parse"
	"github.com/unavez/unavez/internal/cep/receipt/scan"
	"github.com/unavez/unavez/internal/value/fault"
)

// maxDrawnPages is how many pages are read as pictures, at about a second each.
const maxDrawnPages = 3

// ErrBadPDF is the answer for a PDF that can be neither parsed nor drawn.
var ErrBadPDF = fault.Field(scan.Field,
	"is a PDF that is damaged, locked by a password or too complex; send a screenshot of it")

// readPDF reads the text layer. If that leaves something out, and the pages show more than text, it reads them as
// pictures too.
func (r Reader) readPDF(ctx context.Context, file []byte) (receipt.Reading, error) {
	pages, err := admitted(ctx, r.Admit, pdftext.MaxMemoryBytes, func(ctx context.Context) ([]pdftext.Page, error) {
		return pdftext.Read(ctx, file)
	})
	isUnreadable := errors.Is(err, pdftext.ErrUnreadable)
	switch {
	case errors.Is(err, pdftext.ErrStarved):
		return receipt.Reading{}, ErrBusy
	case isUnreadable:
		pages = []pdftext.Page{{HasMore: true}}
	case err != nil:
		return receipt.Reading{}, err
	}
	for i := range pages {
		pages[i].Received = r.today()
	}

	written, paidOn := readText(pages)
	// Text with no labels is guessed at. They may be in a picture behind it.
	isGuess := written.Doubts(receipt.FieldAmount) && written.Doubts(receipt.FieldSendDate)
	mayBeInPicture := written.Doubts(receipt.FieldTrackingKey) || written.Doubts(receipt.FieldSenderBank)
	if written.IsWhole() && !mayBeInPicture && !isGuess {
		return written, nil
	}
	var toDraw []int
	for i, page := range pages {
		if page.HasMore && len(toDraw) < maxDrawnPages && (i == paidOn || !written.HoldsPayment()) {
			toDraw = append(toDraw, i)
		}
	}
	// Text that holds no payment may be in a font whose codes only seem to be letters.
	isLastResort := len(toDraw) == 0 && !written.HoldsPayment()
	if isLastResort {
		toDraw = []int{0}
	}
	if len(toDraw) == 0 {
		return written, nil
	}
	seen, err := admitted(ctx, r.Admit, workingBytes, func(ctx context.Context) (receipt.Reading, error) {
		return r.readAsPictures(ctx, file, pages, toDraw)
	})
	switch {
	case err == nil && (written.HoldsPayment() && !isGuess || !seen.HoldsPayment()):
		return written.FilledFrom(without(seen, written)), nil
	case err == nil:
		return seen.FilledFrom(written), nil
	case isUnreadable && fault.CodeOf(err) == fault.OCRUnavailable:
		return receipt.Reading{}, ErrBadPDF
	case written.HoldsPayment(), isLastResort:
		return written, nil // The merchant can state the rest.
	}
	return receipt.Reading{}, err
}

// readAsPictures returns the first of the pages with these indexes that holds a payment, or else the first of them.
func (r Reader) readAsPictures(
	ctx context.Context, file []byte, pages []pdftext.Page, indexes []int,
) (receipt.Reading, error) {
	if engine, ok := r.Engine.(PDFReader); ok {
		words, err := engine.ReadPDF(ctx, file)
		if err != nil {
			return receipt.Reading{}, err
		}
		page := scan.Page{Words: words, Days: pages[0].Days}
		for _, place := range parse.Places(page) {
			if place.MayBeOutranked { // With no picture, nothing shows that the engine passed over no line.
				place.Distrust(words)
			}
		}
		return parse.Read(page), nil
	}
	drawer, ok := r.Engine.(PageDrawer)
	if !ok {
		return receipt.Reading{}, ErrBadPDF
	}
	var first receipt.Reading
	for n, i := range indexes {
		picture, err := drawer.DrawPage(ctx, file, i+1)
		if err != nil {
			return receipt.Reading{}, err
		}
		reading, err := r.readPicture(ctx, picture, pages[i].Days)
		if err != nil {
			return receipt.Reading{}, err
		}
		if reading.HoldsPayment() {
			return reading.FilledFrom(receipt.Reading{SenderBank: first.SenderBank, Doubtful: first.Doubtful}), nil
		}
		if n == 0 {
			first = reading
		}
	}
	return first, nil
}

// without returns a picture's reading less the values that the text layer is sure of, which it cannot dispute.
func without(seen, written receipt.Reading) receipt.Reading {
	drop := func(field string, value *string, exact string) {
		if exact != "" && !written.Doubts(field) {
			*value = ""
		}
	}
	drop(receipt.FieldTrackingKey, &seen.TrackingKey, written.TrackingKey)
	drop(receipt.FieldReference, &seen.NumericReference, written.NumericReference)
	drop(receipt.FieldAmount, &seen.Amount, written.Amount)
	drop(receipt.FieldSendTime, &seen.SendTime, written.SendTime)
	return seen
}
