package parse

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/cep/receipt"
	"github.com/unavez/unavez/internal/cep/receipt/scan"
	"github.com/unavez/unavez/internal/value/lazy"
)

// Place is where a value is printed in an image, for an engine that can look at it again.
type Place struct {
	// Field is the value's name in the reading.
	Field string
	// Lines has a box for each line that the value takes.
	Lines []scan.Box
	// These say where a part of the value could have been missed with nothing in the rest to show it.
	MayStartEarlier, MayEndLater, MayWrap bool
	// MayBeOutranked says that the value was taken for want of a better, which the engine may have missed.
	MayBeOutranked bool
	// HasUnreadRival says that the page also has a label for a better, whose value was illegible.
	HasUnreadRival bool

	words []word
	// meaning returns the value that a text gives, or "". Readings that mean the same agree.
	meaning func(text string) string
}

// Places returns where a page's values are.
func Places(source scan.Page) []Place {
	_, places := read(source)
	return places
}

var (
	// dateLike is a date's label, or figures that are parted as a date's are, even if one is misread.
	dateLike = lazy.Regexp(`fecha|\bdate\b|\d[/-]\w{1,4}[/-]\d`)
	// legible is a word, a long number or an amount.
	legible = lazy.Regexp(`[a-z]{4}|\d{5}|\$ ?\d`)
)

// MayHoldDate reports whether a line holds a date or a label for one, or is too garbled to tell.
func MayHoldDate(line string) bool {
	line = strings.ToLower(toASCII(line))
	return dateLike.MatchString(line) || dayAndMonth.MatchString(line) || len(findDates(line)) > 0 ||
		!legible.MatchString(line)
}

// NamesBank reports whether a line holds the name of a bank.
func NamesBank(line string) bool { return len(banksIn(strings.ToLower(toASCII(line)))) > 0 }

// The confidence of a value that has been looked at again.
const (
	agreed   = 0.99
	disputed = 0.5
)

// maxAccountPlaces is the origin's and the destination's.
const maxAccountPlaces = 2

func (p *page) places(
	key foundKey, amount finding, date foundDate, clock, reference finding, paid foundAccount,
) (places []Place) {
	add := func(field string, lines [][]word, meaning func(string) string) {
		place := Place{Field: field, words: slices.Concat(lines...), meaning: meaning}
		place.MayWrap = field == receipt.FieldTrackingKey && !key.isFull
		place.MayEndLater = place.MayWrap || field == receipt.FieldReference
		place.MayStartEarlier = place.MayEndLater || field == receipt.FieldAmount
		place.MayBeOutranked = field == receipt.FieldSendDate && date.mayBeOutranked
		place.HasUnreadRival = place.MayBeOutranked && date.hasUnreadRival
		if len(place.words) == 0 {
			return
		}
		if field == receipt.FieldSendDate || field == receipt.FieldSendTime {
			place.MayStartEarlier = len(digitGroup.FindString(place.text())) == 1
		}
		for _, line := range lines {
			place.Lines = append(place.Lines, boxesOfLines(line)...)
		}
		if !slices.ContainsFunc(places, place.overlaps) {
			places = append(places, place)
		}
	}
	add(receipt.FieldTrackingKey, key.lines, func(text string) string {
		return interpretParts(strings.Fields(text[strings.LastIndex(text, "o:")+1:]), false).value
	})
	add(receipt.FieldAmount, amount.lines, func(text string) string {
		if pesos, hasCents := parseFigure(text, false); pesos > 0 {
			return fmt.Sprint(pesos, hasCents)
		}
		return ""
	})
	add(receipt.FieldSendDate, date.lines, func(text string) string {
		printed := readDate(strings.ToLower(text))
		if digitsOf(text) == text {
			return text
		}
		return string(printed.dayFirst + printed.monthFirst)
	})
	add(receipt.FieldSendTime, clock.lines, func(text string) string { return readClock(strings.ToLower(text)) })
	add(receipt.FieldReference, reference.lines, digitsOf)
	if !paid.isWhole {
		add(receipt.FieldAccountEnding, paid.lines, func(text string) string {
			digits := digitsOf(text)
			return digits[max(0, len(digits)-endingDigits):]
		})
	}
	// A misread CLABE fails its check digit, and another look may mend it.
	limit := len(places) + maxAccountPlaces
	for _, part := range p.pieces {
		length := len(digitsOf(part.text()))
		isNearCLABE := mayBeAccount(part) && length >= clabeDigits-2 && length <= clabeDigits+1
		if isNearCLABE && !part.isKey && part.labelRole() != otherRole && len(places) < limit {
			add(receipt.FieldAccount, [][]word{part.words()}, accountIn)
		}
	}
	return places
}

// boxesOfLines returns one box for the words of each line, as a date that wraps has two.
func boxesOfLines(words []word) (boxes []scan.Box) {
	for _, w := range words {
		if last := len(boxes) - 1; last >= 0 && w.Box.Left > boxes[last].Left && w.Box.Top < boxes[last].Bottom {
			boxes[last] = boxes[last].Union(w.Box)
		} else {
			boxes = append(boxes, w.Box)
		}
	}
	return boxes
}

func (p Place) overlaps(other Place) bool {
	return slices.ContainsFunc(p.words, func(w word) bool { return slices.Contains(other.words, w) })
}

// Settle rewrites a place's words, among those of the page that it was found on, with what most of the further
// readings agree on. The result is believed if all of them do. One may fail, or of a key's six differ, if the first
// reading is with the rest. It returns the value that is believed, or "".
func (p Place) Settle(words []scan.Word, readings []string) (believed string) {
	first := p.text()
	votes, wordings := map[string]int{}, map[string]string{p.meaning(first): first}
	winner := p.meaning(first)
	for _, reading := range readings {
		parts := strings.Fields(reading)
		for i, part := range parts {
			parts[i] = cleanText(part, false)
		}
		text := strings.Join(parts, " ")
		if value := p.meaning(text); value != "" {
			votes[value]++
			if _, ok := wordings[value]; !ok {
				wordings[value] = text
			}
		}
	}
	for _, value := range slices.Sorted(maps.Keys(votes)) {
		if votes[value] > votes[winner]+1 || winner == "" {
			winner = value
		}
	}

	needed := len(readings)
	switch {
	case p.Field == receipt.FieldAccount:
		needed = 1 // Its check digit holds.
	case winner == p.meaning(first) && (len(votes) == 1 || p.Field == receipt.FieldTrackingKey):
		needed--
	}
	if wordings[winner] != first {
		p.rewrite(words, wordings[winner])
	}
	// Every further look at an amount is at one redrawn crop, so together they are only a second opinion.
	_, hadCents := parseFigure(first, false)
	isOverturned := p.Field == receipt.FieldAmount && hadCents && winner != p.meaning(first)
	if votes[winner] < needed || isOverturned {
		p.Distrust(words)
		return ""
	}
	p.Trust(words)
	return winner
}

// Value returns what the place's words mean as they were first read, or "".
func (p Place) Value() string { return p.meaning(p.text()) }

func (p Place) text() string {
	var texts []string
	for _, w := range p.words {
		texts = append(texts, w.Text)
	}
	return strings.Join(texts, " ")
}

// Trust makes the place's value believed, among the words of the page that it was found on.
func (p Place) Trust(words []scan.Word) { p.setConfidence(words, agreed) }

// Distrust makes it doubtful.
func (p Place) Distrust(words []scan.Word) { p.setConfidence(words, disputed) }

func (p Place) setConfidence(words []scan.Word, confidence float64) {
	for _, w := range p.words {
		words[w.index].Confidence = confidence
	}
}

// rewrite puts a text in the room of the place's first line, and empties its other words.
func (p Place) rewrite(words []scan.Word, text string) {
	kept := &words[p.words[0].index]
	for _, w := range p.words[1:] {
		kept.Clipped = kept.Clipped || w.Clipped
		words[w.index].Text = ""
	}
	kept.Text = text
	for _, line := range p.Lines {
		kept.Box = kept.Box.Union(line)
	}
}
