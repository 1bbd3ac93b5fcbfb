package ocr

import (
	"context"
	"image"
	"slices"

	"github.com/unavez/unavez/internal/cep/receipt"
	"github.com/unavez/unavez/internal/cep/receipt/parse"
	"github.com/unavez/unavez/internal/cep/receipt/scan"
)

// edgePixels is how near the image's edge a word may end before it counts as cut by it.
const edgePixels = 3

// sheet is a picture as an engine is shown it.
type sheet struct {
	*image.Gray
	// enlargement is how many times larger it is than the picture that was sent.
	enlargement float64
	days        scan.Days
	// textHeight is the usual height of its words in pixels, once it has been read.
	textHeight int
	// isLegible says that a reading has found level text in it.
	isLegible bool
	// hasMissedDate says that its latest reading passed over a date that may be better than the one that it took.
	hasMissedDate bool
	// confirmed holds the values that further readings have agreed on.
	confirmed map[fieldValue]bool
}

func newSheet(picture *image.Gray, days scan.Days) *sheet {
	page := &sheet{days: days, confirmed: map[fieldValue]bool{}}
	page.Gray, page.enlargement = prepare(picture)
	return page
}

// readPicture reads a picture nearly as it is, since each correction spoils some text that was legible. Only if that
// leaves something out does an engine that costs little read other copies.
func (r Reader) readPicture(ctx context.Context, picture *image.Gray, days scan.Days) (receipt.Reading, error) {
	page := newSheet(picture, days)
	reading, err := r.readSheet(ctx, page)
	if err != nil {
		return receipt.Reading{}, err
	}
	if _, isCheap := r.Engine.(LineReader); !isCheap {
		return reading, nil
	}
	reading = r.readAgain(ctx, page, reading)
	if page.isLegible || reading.Amount != "" {
		return reading, nil
	}
	if turned := r.readTurned(ctx, picture, days); turned.Amount != "" {
		return turned, nil
	}
	return reading, nil
}

// readAgain completes a sheet's reading, if it needs that, from a flattened copy with no tables.
func (r Reader) readAgain(ctx context.Context, page *sheet, reading receipt.Reading) receipt.Reading {
	// Flattening finds text that was missed, which a doubtful amount may be a sign of. It settles no doubtful letter.
	mayHaveMissedKey := reading.TrackingKey == "" && len(reading.Doubtful) > 0
	if reading.IsWhole() && !mayHaveMissedKey && !reading.Doubts(receipt.FieldAmount) && !page.hasMissedDate {
		return reading
	}
	page.Gray = withoutTables(page.Gray, page.textHeight)
	second, err := r.readSheet(ctx, page)
	if err != nil {
		return reading // What was read before the time ran out is worth more than the error.
	}
	if second.IsWhole() && !reading.IsWhole() {
		return second.FilledFrom(reading)
	}
	return reading.FilledFrom(second)
}

func (r Reader) readSheet(ctx context.Context, s *sheet) (receipt.Reading, error) {
	words, err := r.Engine.ReadImage(ctx, s.Gray)
	if err != nil {
		return receipt.Reading{}, err
	}
	s.textHeight, s.isLegible = usualHeight(words), s.isLegible || areLegible(words)
	inner := s.Rect.Inset(edgePixels)
	for i, word := range words {
		words[i].Clipped = word.Box.Left < float64(inner.Min.X) || word.Box.Right > float64(inner.Max.X) ||
			word.Box.Bottom > float64(inner.Max.Y)
	}
	page := scan.Page{Words: words, Days: s.days}
	places := parse.Places(page)
	// These are judged first, while the words are as the engine left them.
	var suspects []parse.Place
	for _, place := range places {
		for i, line := range place.Lines {
			place.Lines[i] = s.widen(line)
		}
		if s.isTooSmall(place) || s.hasUnreadInk(place, words) {
			suspects = append(suspects, place)
		}
	}
	if engine, ok := r.Engine.(LineReader); ok {
		err := s.recheck(ctx, engine, places, words)
		switch {
		case err != nil && ctx.Err() != nil:
			suspects = places // The time ran out, so none has been confirmed.
		case err != nil:
			return receipt.Reading{}, err
		}
	}
	date := slices.IndexFunc(places, func(place parse.Place) bool { return place.MayBeOutranked })
	lacksSender := len(places) > 0 && parse.Read(page).SenderBank == ""
	var unread []scan.Word
	if date >= 0 || lacksSender {
		unread = s.readUnread(ctx, r.Engine, words)
	}
	s.hasMissedDate = date >= 0 && (places[date].HasUnreadRival || slices.ContainsFunc(unread, mayHoldDate))
	if s.hasMissedDate {
		suspects = append(suspects, places[date])
	}
	for _, place := range suspects {
		place.Distrust(words)
	}
	page.Words = append(page.Words, namingBanks(unread)...)
	return parse.Read(page), nil
}
