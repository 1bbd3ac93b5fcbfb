package parse

import (
	"math"
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/value/lazy"
)

// keyLine is the part of one cell that may belong to a key.
type keyLine struct {
	cell     *cell
	from, to int
}

func (l keyLine) text() string { return l.cell.text[l.from:l.to] }

var (
	// keyText is a word that may be part of a key, and plainWord one that is not.
	keyText   = lazy.Regexp(`^[0-9A-Za-z/_.@$!?|-]+`)
	plainWord = lazy.Regexp(`^[A-Z]?[a-z]+[.,]?$|^[-/.|]+$`)
	pageCount = lazy.Regexp(`^\d (de|of) \d$`)
	// keyStart is what stands before a figure in the same word of a key.
	keyStart = lazy.Regexp(`[0-9A-Za-z][0-9A-Za-z/_-]*$`)
	// straySign is a misread character in the middle of a word, as ")" is for "J".
	straySign = lazy.Regexp(`^[^\w :][0-9A-Z]`)
	// spacedKey is the one known kind of key that has a space in it, after a date and the sender's code.
	spacedKey = lazy.Regexp(`^20\d{11} [0-9A-Z]{16}$`)
)

// keyLines returns the line of a piece, and those above and below it that the same key wraps over.
func (p *page) keyLines(part *piece) []keyLine {
	from := part.from - len(keyStart.FindString(part.cell.text[:part.from]))
	first := valueOf(part)[0]
	isOneCode := !plainWord.MatchString(first.text()) && !strings.Contains(first.text(), " ")
	if !part.isExact() && part.label != nil && isOneCode {
		from = min(from, first.from) // An engine may part a key's letters from its digits.
	}
	lines := []keyLine{lineFrom(part.cell, from)}
	for c := part.cell; len(lines) < maxKeyLines && from == 0; {
		i := slices.IndexFunc(p.cells, func(above *cell) bool { return above.below == c })
		if i < 0 || !p.wrapsOnto(lineFrom(p.cells[i], 0), c) || !p.isLooseKeyText(p.cells[i], part.label) {
			break
		}
		c = p.cells[i]
		lines = slices.Insert(lines, 0, lineFrom(c, 0))
	}
	for len(lines) < maxKeyLines {
		last := lines[len(lines)-1]
		next := last.cell.below
		if next == nil || !p.wrapsOnto(last, next) || !p.isLooseKeyText(next, part.label) {
			break
		}
		lines = append(lines, lineFrom(next, 0))
	}
	return lines
}

// readWhole reads the key at a piece. It takes text that may not be the key's own if that completes a shape: a line
// far under it, or the last word of the line over it.
func (p *page) readWhole(part *piece) foundKey {
	lines := p.keyLines(part)
	key, first, last := p.readKey(lines), lines[0], lines[len(lines)-1]
	var longer [][]keyLine
	next := p.cellBelow(last.cell, 2*wrapGap)
	if next != nil && p.isLooseKeyText(next, part.label) {
		longer = append(longer, append(slices.Clone(lines), lineFrom(next, 0)))
	}
	for _, above := range p.cells {
		if above.below == first.cell && first.from == 0 {
			lastWord := lineFrom(above, strings.LastIndex(above.text, " ")+1)
			longer = append(longer, append([]keyLine{lastWord}, lines...))
		}
	}
	for _, lines := range longer {
		switch other := p.readKey(lines); {
		case other.fillsShape() && !key.fillsShape(), spacedKey.MatchString(other.value):
			return other
		case key.cropped && other.score > 0:
			other.doubtful = true
			return other
		}
	}
	return key
}

func (k foundKey) fillsShape() bool { return k.isFull && k.score > 0 }

// lineFrom takes a cell's words from an offset, for as long as they may be parts of one key.
func lineFrom(c *cell, from int) keyLine {
	line := keyLine{c, from, from}
	for at, words := from, 0; at < len(c.text) && words < maxKeyWords; words++ {
		text := keyText.FindString(c.text[at:])
		isOther := plainWord.MatchString(text) || slices.ContainsFunc(c.pieces, func(part *piece) bool {
			mayBePart := part.kind == code || part.kind == phrase && !part.isExact()
			return part.from == at && (part.role != noRole || !mayBePart)
		})
		if text == "" || words > 0 && isOther {
			break
		}
		line.to = at + len(text)
		if !strings.HasPrefix(c.text[line.to:], " ") {
			break
		}
		at = line.to + len(" ")
	}
	return line
}

// wrapsOnto reports whether a line may have wrapped onto the next: they are aligned, and it either ends in a dash or
// is the longer.
func (p *page) wrapsOnto(line keyLine, next *cell) bool {
	const slack, shortestFull = 1.5, 6
	box, under := line.cell.box, next.box
	askew := min(math.Abs(box.Left-under.Left), math.Abs(box.Centre()-under.Centre()), math.Abs(box.Right-under.Right))
	line.cell.eachWord(line.from, line.from+1, func(w word, _, _ int) {
		askew = min(askew, math.Abs(w.Box.Left-under.Left))
	})
	endsCell := len(line.cell.text)-line.to <= len(" x")
	isFull := len(line.text()) >= shortestFull && under.Width() < box.Width()+slack*p.unit
	return endsCell && askew < slack*p.unit && (isFull || strings.HasSuffix(line.text(), "-"))
}

// isLooseKeyText reports whether a cell could be a line of a key with this label, and nothing else has a claim to it.
func (p *page) isLooseKeyText(c *cell, label *piece) bool {
	if len(c.pieces) == 0 {
		return false
	}
	first, text := c.pieces[0], lineFrom(c, 0).text()
	isClaimed := first.closeness >= firmScore && first.label != label &&
		first.labelRole() != keyRole && first.labelRole() != noRole
	hasOwnRow := label != nil && slices.ContainsFunc(p.cells, func(other *cell) bool {
		return other != label.cell && p.isBeside(other.box, c.box) &&
			other.box.SharesColumn(label.box) && !other.isSpeck() && !unfinished.MatchString(other.lower)
	})
	isBank := len(banksIn(c.lower)) > 0 && !strings.HasSuffix(text, "-")
	isWords := first.kind == phrase && (len(text) > 2 && plainWord.MatchString(text) || len(c.words) > 1 || isBank)
	isWords = isWords || first.kind == phrase && speiWords.MatchString(c.lower) || pageCount.MatchString(c.lower)
	isOtherFigure := first.kind != phrase && first.kind != code && !mayBeKey(first)
	isLabel := first.role != noRole && len(text) > 1
	fillsCell := text != "" && len(c.text)-len(text) <= len(":99999")
	return fillsCell && !isClaimed && !hasOwnRow && !isWords && !isOtherFigure && !isLabel
}

// areAlike reports whether two codes look like the keys of two rows, more than like the halves of one.
func areAlike(a, b string) bool {
	const sharedStart = 3
	return len(a) == len(b) && len(a) > sharedStart && a[:sharedStart] == b[:sharedStart]
}

func (p *page) readKey(lines []keyLine) foundKey {
	var parts []string
	var words [][]word
	var pieces []*piece
	for _, line := range lines {
		parts = append(parts, strings.Fields(line.text())...)
		words = append(words, (&piece{cell: line.cell, from: line.from, to: line.to}).words())
		for _, part := range line.cell.pieces {
			if part.from < line.to && line.from < part.to {
				pieces = append(pieces, part)
			}
		}
	}
	if len(parts) == 0 || len(pieces) == 0 {
		return foundKey{}
	}
	isExact := pieces[0].isExact()
	key := interpretParts(parts, isExact)
	switch {
	case isExact && spacedKey.MatchString(lines[0].text()):
		key.value = lines[0].text()
	case isExact && spacedKey.MatchString(strings.Join(parts, " ")):
		key.value = strings.Join(parts, " ")
	case len(lines) > 1 && areAlike(lines[0].text(), lines[1].text()):
		key.doubtful = true
	case key.bank != "" || len(parts) == 1:
	case isExact && len(parts) > len(lines), len(lines) > 1 && len(lines[0].text()) < minStrayLength,
		!hasDigit(parts[len(parts)-1]):
		key.doubtful = true // With no shape to go by, a part may be something else.
	}
	if last := lines[len(lines)-1]; !isExact && !key.fillsShape() && straySign.MatchString(last.cell.text[last.to:]) {
		key.doubtful, key.cropped = true, false
	}
	key.lines, key.pieces = words, pieces
	if slices.ContainsFunc(slices.Concat(words...), func(w word) bool { return w.Clipped }) {
		key.doubtful, key.cropped = true, key.score == 0 || key.cropped
	}
	return key
}
