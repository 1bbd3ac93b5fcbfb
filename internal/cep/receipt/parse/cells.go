package parse

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"github.com/unavez/unavez/internal/cep/receipt/scan"
	"github.com/unavez/unavez/internal/value/lazy"
)

// Distances, in heights of the text.
const (
	// columnGap is wider than a space between words, even in a typewriter's font.
	columnGap = 1.3
	// wrapGap is the most between two lines of one text.
	wrapGap = 1.4
)

const (
	// maxWordBytes is beyond a line of a CEP's signed text, the longest thing worth reading.
	maxWordBytes = 400
	// maxCells and maxCellWords bound the work of pairing. A full page of print has fewer.
	maxCells     = 400
	maxCellWords = 60
)

// word is a scanned word in ASCII, and its index among the page's.
type word struct {
	scan.Word
	index int
}

// cell is words that stand together on a line.
type cell struct {
	words []word
	box   scan.Box
	// text is the words with a space between them, and lower the same in lower case.
	text, lower string
	// below is the cell that would continue this one, were it wrapped.
	below  *cell
	pieces []*piece
}

var signs = strings.NewReplacer(
	"−", "-", "–", "-", "—", "-", "‐", "-", "‑", "-", "\u00ad", "-",
	"N.º", "No.", "N.°", "No.", "§", "$", "®", "@", "Ø", "0", "ø", "0",
	"´", "", "¡", "", "¿", "", "‘", "'", "’", "'", "“", `"`, "”", `"`, "¹", "", "²", "", "³", "",
)

// toASCII drops accents. Any other sign becomes "*", as it is most likely a mask's bullet.
func toASCII(text string) string {
	// A program that writes UTF-8 in a Western font prints "depÃ³sito".
	if meant, err := charmap.Windows1252.NewEncoder().String(text); err == nil && utf8.ValidString(meant) {
		text = meant
	}
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.IsMark(r), unicode.Is(unicode.Cf, r):
			return -1
		case r == unicode.ReplacementChar:
			return '?'
		case r > unicode.MaxASCII:
			return '*'
		}
		return r
	}, norm.NFKD.String(signs.Replace(text)))
}

var (
	// leader is the dots or dashes that lead from a label to its value.
	leader = lazy.Regexp(`[._]{5,}|^[._]$|^[-=]{3,}$`)
	// zerosAsLetters is a number in which an engine has read a zero as a letter.
	zerosAsLetters = lazy.Regexp(`^(S?\$|[-$*]*)[Oo@]*\d[\dOo@,./:-]*$`)
	asZeros        = strings.NewReplacer("O", "0", "o", "0", "@", "0")
)

func cleanWords(scanned []scan.Word) []word {
	var words []word
	for i, w := range scanned[:min(len(scanned), scan.MaxWords)] {
		w.Text = cleanText(w.Text, w.Confidence == scan.Exact)
		if w.Text != "" && len(w.Text) <= maxWordBytes && w.Box.Height() > 0 {
			words = append(words, word{w, i})
		}
	}
	return words
}

func cleanText(text string, isExact bool) string {
	text = strings.TrimSpace(leader.ReplaceAllString(toASCII(text), " "))
	if isExact {
		return text
	}
	if digits := strings.TrimRight(text, "|]"); len(text) == len(digits)+1 && lacksLastLetter(digits) {
		return digits + "1" // The stroke is an I, which is mended as it is when read as a 1.
	}
	if !strings.Contains(text, "||") {
		text = strings.Trim(text, "|[]{}_\\") // What an engine makes of a table's rules.
	}
	if zerosAsLetters.MatchString(text) {
		return asZeros.Replace(text)
	}
	return text
}

// isNoise reports whether a word is what an engine makes of a speck, an icon or the remains of a rule.
func (p *page) isNoise(w word) bool {
	const flattest, longest, leastConfidence = 0.4, 3, 0.5
	if w.Confidence == scan.Exact || !strings.ContainsFunc(w.Text, isAlphanumeric) {
		return false
	}
	isScrap := len(w.Text) <= longest && w.Confidence < leastConfidence && !hasDigit(w.Text)
	return isScrap || w.Box.Height() < flattest*p.unit
}

// usualHeight leaves out short words, which in an image are often specks.
func usualHeight(words []word) float64 {
	if long := slices.DeleteFunc(slices.Clone(words), func(w word) bool { return len(w.Text) <= 3 }); len(long) > 0 {
		words = long
	}
	if len(words) == 0 {
		return 1
	}
	heights := make([]float64, len(words))
	for i, w := range words {
		heights[i] = w.Box.Height()
	}
	slices.Sort(heights)
	return heights[len(heights)/2]
}

// gatherCells goes from left to right, and adds each word to the cell that ends just before it. Following a line
// word by word lets it slope a little.
func gatherCells(words []word, unit float64) []*cell {
	slices.SortStableFunc(words, func(a, b word) int { return cmp.Compare(a.Box.Left, b.Box.Left) })
	var cells []*cell
	for _, w := range words {
		var nearest *cell
		for _, c := range cells {
			if c.takes(w, unit) && (nearest == nil || c.offset(w) < nearest.offset(w)) {
				nearest = c
			}
		}
		if nearest == nil {
			nearest = &cell{box: w.Box}
			cells = append(cells, nearest)
		}
		nearest.add(w)
	}
	cells = slices.DeleteFunc(cells, func(c *cell) bool { return !strings.ContainsFunc(c.text, isAlphanumeric) })
	slices.SortStableFunc(cells, func(a, b *cell) int { return cmp.Compare(a.box.Middle(), b.box.Middle()) })
	for start, end := 0, 0; start < len(cells); start = end {
		for end < len(cells) && cells[end].box.SharesLine(cells[start].box) {
			end++
		}
		end = max(end, start+1)
		slices.SortStableFunc(cells[start:end], func(a, b *cell) int { return cmp.Compare(a.box.Left, b.box.Left) })
	}
	return cells[:min(len(cells), maxCells)]
}

// lastBox is that of the last word that shows where the line is, as a dash or a bullet does not.
func (c *cell) lastBox() scan.Box {
	for _, w := range slices.Backward(c.words) {
		if strings.ContainsFunc(w.Text, isAlphanumeric) {
			return w.Box
		}
	}
	return c.box
}

func (c *cell) offset(w word) float64 { return math.Abs(c.lastBox().Middle() - w.Box.Middle()) }

func (c *cell) takes(w word, unit float64) bool {
	last := c.lastBox()
	height := max(min(last.Height(), w.Box.Height()), min(unit, max(last.Height(), w.Box.Height())))
	return len(c.words) < maxCellWords && w.Box.Left-c.box.Right < columnGap*height && last.SharesLine(w.Box)
}

var (
	wholePesos   = lazy.Regexp(`(^|\$|MXN?)[-+]?\d[\d,]*\.?$`)
	twoDigits    = lazy.Regexp(`^\d\d(MXN|M\.?N\.?)?$`)
	footnoteMark = lazy.Regexp(`^\(?\d[)/]?$`)
)

func (c *cell) add(w word) {
	if n := len(c.words); n > 0 {
		const smaller = 0.8
		last := c.words[n-1]
		isSmall := w.Box.Height() < smaller*last.Box.Height() && w.Box.Left-last.Box.Right < last.Box.Height()/2
		if isSmall && twoDigits.MatchString(w.Text) && wholePesos.MatchString(last.Text) {
			w.Text = "." + w.Text // Raised cents.
		}
		if isSmall && w.Confidence == scan.Exact && footnoteMark.MatchString(w.Text) && !hasDigit(last.Text) {
			return
		}
		c.text += " "
	}
	c.words, c.box = append(c.words, w), c.box.Union(w.Box)
	c.text += w.Text
	c.lower = strings.ToLower(c.text)
}

// cellBelow returns the nearest cell that is under one, by less than so many heights of the text, or nil.
func (p *page) cellBelow(c *cell, within float64) *cell {
	for _, other := range p.cells {
		gap := other.box.Top - c.box.Bottom
		isUnder := other.box.Middle() > c.box.Bottom && c.box.SharesColumn(other.box)
		if isUnder && gap < within*max(c.box.Height(), p.unit) {
			return other
		}
	}
	return nil
}

// cellAfter returns the nearest cell to the right on the same line, or nil.
func (p *page) cellAfter(c *cell) (nearest *cell) {
	for _, other := range p.cells {
		isAfter := other.box.Left >= c.box.Right && other != c && other.box.SharesLine(c.box)
		if isAfter && (nearest == nil || other.box.Left < nearest.box.Left) {
			nearest = other
		}
	}
	return nearest
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}
