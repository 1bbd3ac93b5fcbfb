package ocr

import (
	"image"
	"slices"

	"golang.org/x/image/draw"

	"github.com/unavez/unavez/internal/cep/receipt/scan"
)

// lowerCents returns an amount's crop. If it ends in raised cents, which engines garble or drop, they are redrawn at
// full size after a decimal point.
func lowerCents(picture *image.Gray, box scan.Box) *image.Gray {
	wider := box
	wider.Right += 1.5 * box.Height() // The engine may have seen no word in them.
	line := crop(picture, wider)
	isPoint := func(mark image.Rectangle) bool { return float64(mark.Dy()) < box.Height()/5 }
	marks := slices.DeleteFunc(inkColumns(line), isPoint)
	for i := len(marks) - 1; i >= 2; i-- {
		last, cents := marks[i-1], marks[i]
		if i+1 < len(marks) && hangsFrom(last, marks[i+1]) {
			cents = cents.Union(marks[i+1])
		}
		size := last.Dy()
		isPair := cents.Dx() > cents.Dy() && cents.Min.X-last.Max.X < size*2/3
		if !hangsFrom(last, marks[i]) || !isPair || isOnBaseline(marks[i], marks) || float64(size) < box.Height()/2 {
			continue
		}
		digits := resize(toGray(line.SubImage(cents)), float64(size)/float64(cents.Dy()))
		point := image.Rect(0, 0, size/5+1, size/5+1).Add(image.Pt(last.Max.X+size/8, last.Max.Y-size/5-1))
		lowered := digits.Rect.Add(image.Pt(point.Max.X+size/8, last.Min.Y))
		redrawn := filled(lowered.Max.X+size/4, line.Rect.Dy(), paperOf(line))
		draw.Draw(redrawn, image.Rect(0, 0, last.Max.X, line.Rect.Dy()), line, image.Point{}, draw.Src)
		draw.Draw(redrawn, point, image.Black, image.Point{}, draw.Src)
		draw.Draw(redrawn, lowered, digits, image.Point{}, draw.Src)
		return redrawn
	}
	return crop(picture, box)
}

// isOnBaseline reports whether more marks than two cents have their foot level with a mark's. It then only looks
// raised, beside a digit that touches a taller sign such as "$".
func isOnBaseline(mark image.Rectangle, marks []image.Rectangle) bool {
	level := 0
	for _, other := range marks {
		if gap := other.Max.Y - mark.Max.Y; max(gap, -gap) <= mark.Dy()/10 {
			level++
		}
	}
	return level > 2
}

// hangsFrom reports whether a mark is a small character whose foot is well above that of a large one.
func hangsFrom(large, mark image.Rectangle) bool {
	size := large.Dy()
	return mark.Max.Y < large.Max.Y-size/5 && mark.Dy() > size/3 && mark.Dy() < size*4/5
}

// inkColumns returns the bounds of each stretch of a line that has ink in every column.
func inkColumns(line *image.Gray) (marks []image.Rectangle) {
	limit := inkLimit(line)
	for x := range line.Rect.Dx() {
		var ink image.Rectangle
		for y := range line.Rect.Dy() {
			if line.Pix[y*line.Stride+x] < limit {
				ink = ink.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		switch last := len(marks) - 1; {
		case ink.Empty():
		case last >= 0 && marks[last].Max.X == x:
			marks[last] = marks[last].Union(ink)
		default:
			marks = append(marks, ink)
		}
	}
	return marks
}

// inkLimit is halfway between a line's ink and its paper.
func inkLimit(line *image.Gray) uint8 { return levelAt(line, 0)/2 + paperOf(line)/2 }
