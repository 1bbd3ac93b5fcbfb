package ocr

import (
	"context"
	"image"
	"slices"

	"github.com/unavez/unavez/internal/cep/receipt/parse"
	"github.com/unavez/unavez/internal/cep/receipt/scan"
)

// maxUnreadLines bounds the work on a page that is mostly illegible.
const maxUnreadLines = 12

// readUnread returns the lines that an engine passed over, each as one word. A cheap engine is shown each alone. Any
// other leaves them with no text.
func (s sheet) readUnread(ctx context.Context, engine Engine, words []scan.Word) (unread []scan.Word) {
	for _, at := range s.unreadLines(boxesRead(words)) {
		at = at.Inset(-s.textHeight / 10)
		unread = append(unread, scan.Word{Box: scan.Box{
			Left: float64(at.Min.X), Top: float64(at.Min.Y), Right: float64(at.Max.X), Bottom: float64(at.Max.Y),
		}})
	}
	cheap, isCheap := engine.(LineReader)
	if !isCheap || len(unread) == 0 || len(unread) > maxUnreadLines {
		return unread
	}
	var lines []*image.Gray
	for _, line := range unread {
		lines = append(lines, looks[1].at(crop(s.Gray, line.Box), line.Box.Height()))
	}
	texts, err := cheap.ReadLines(ctx, lines)
	if err != nil {
		return unread // What could not be checked stays in doubt.
	}
	for i, text := range texts {
		unread[i].Text = text
	}
	return unread
}

func mayHoldDate(line scan.Word) bool { return parse.MayHoldDate(line.Text) }

// namingBanks returns the lines that name a bank, as an app's heading does in white on a colour.
func namingBanks(lines []scan.Word) []scan.Word {
	return slices.DeleteFunc(lines, func(line scan.Word) bool { return !parse.NamesBank(line.Text) })
}

// unreadLines returns where the sheet shows something like a line of text, in any shade, outside some boxes. A taller
// pattern is a logo or a barcode.
func (s sheet) unreadLines(except []image.Rectangle) (lines []image.Rectangle) {
	var open []image.Rectangle
	for y := range s.Rect.Dy() {
		for _, strokes := range s.strokesOn(y, except) {
			i := slices.IndexFunc(open, strokes.Inset(-s.textHeight/4).Overlaps)
			if i < 0 {
				i, open = len(open), append(open, strokes)
			}
			open[i] = open[i].Union(strokes)
		}
		open = slices.DeleteFunc(open, func(line image.Rectangle) bool {
			hasEnded := y-line.Max.Y > s.textHeight/4
			if hasEnded && line.Dy() >= s.textHeight/2 && line.Dy() <= 2*s.textHeight {
				lines = append(lines, line)
			}
			return hasEnded
		})
	}
	return lines
}

// strokesOn returns the stretches of a row, outside some boxes, that cross about as many close strokes as a date has.
func (s sheet) strokesOn(y int, except []image.Rectangle) (stretches []image.Rectangle) {
	const leastContrast, fewestEdges = 30, 20
	row, reach := s.Pix[y*s.Stride:][:s.Rect.Dx()], max(2, s.textHeight/10)
	var onRow []image.Rectangle
	for _, box := range except {
		if box.Min.Y <= y && y < box.Max.Y {
			onRow = append(onRow, box)
		}
	}
	edges, first, last, wasRising := 0, 0, 0, false
	for x := reach; x < len(row); x++ {
		change := int(row[x]) - int(row[x-reach])
		if max(change, -change) < leastContrast || edges > 0 && wasRising == (change > 0) ||
			slices.ContainsFunc(onRow, image.Pt(x, y).In) {
			continue
		}
		if edges == 0 || x-last > 2*s.textHeight {
			edges, first = 0, x
		}
		edges, last, wasRising = edges+1, x, change > 0
		if edges == fewestEdges {
			stretches = append(stretches, image.Rect(first, y, x, y+1))
		}
		if edges >= fewestEdges {
			stretches[len(stretches)-1].Max.X = x
		}
	}
	return stretches
}

// boxesRead returns the room taken by the words that an engine was sure of.
func boxesRead(words []scan.Word) (boxes []image.Rectangle) {
	const leastConfidence, room = 0.5, 0.2
	for _, word := range words {
		if word.Confidence >= leastConfidence {
			boxes = append(boxes, pixelsOf(word.Box, room))
		}
	}
	return boxes
}
