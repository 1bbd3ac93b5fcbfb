package parse

import (
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/value/lazy"
	"github.com/unavez/unavez/internal/value/spei"
)

// foundDate is a candidate for the payment's date.
type foundDate struct {
	finding
	rank float64
	// clock is the time that is printed with it, or nil.
	clock *piece
	// isQualified says that it comes late in a sentence, or that its label may speak of something else.
	isQualified bool
	// contradictsKey says that the key holds a date which cannot be the same payment's.
	contradictsKey bool
	// mayBeOutranked says that neither its label nor the key shows it to be the payment's.
	mayBeOutranked bool
	// hasUnreadRival says that it may be outranked, and that another date's label has no legible value.
	hasUnreadRival bool
}

func dateAt(part *piece) foundDate {
	rank, wording := rankOf(part)
	isInProse := len(strings.Fields(part.cell.text[:part.from])) > maxLabelWords
	return foundDate{rank: rank, clock: clockBeside(part), isQualified: isInProse || isQualified(wording)}
}

// dateAndTime returns the day on which Banxico files the payment, and the time printed for it.
func (p *page) dateAndTime(key string) (foundDate, finding) {
	if p.signed.date != "" && p.signed.isExact {
		return foundDate{finding: finding{value: string(p.signed.date)}}, finding{value: p.signed.clock}
	}
	inKey, _ := spei.DateInKey(key)
	dates := p.dates(key)
	findings := make([]finding, len(dates))
	for i, date := range dates {
		findings[i] = date.finding
	}
	chosen := foundDate{finding: best(findings)}
	if chosen.score <= printedRank && inKey != "" {
		return foundDate{finding: finding{value: string(inKey), doubtful: true}}, finding{}
	}
	day := spei.Date(chosen.value)
	chosen.contradictsKey = inKey != "" && day != "" && !maySettleTogether(day, inKey)
	chosen.mayBeOutranked = chosen.score <= labelledRank
	chosen.hasUnreadRival = chosen.mayBeOutranked && !chosen.isExact() && p.hasUnreadDate()
	// A payment made in the evening is booked on the next business day, but found under its own.
	mayBeBookedLater := slices.ContainsFunc(dates, func(other foundDate) bool {
		mayBeEvening := other.rank == unlabelledRank && other.clock == nil && !other.isExact() &&
			spei.Date(other.value).NextBusinessDay() == day
		return other.rank > printedRank && other.value != chosen.value && (other.bookedOn() == day || mayBeEvening) &&
			(other.rank != preparedRank || !isTimedApart(day, other, dates))
	})
	// A bare "Fecha" that is later than another date may be the day on which the page was printed.
	isBare := chosen.score == labelledRank || chosen.score == qualifiedRank
	mayBePrintDate := isBare && slices.ContainsFunc(dates, func(other foundDate) bool {
		return other.rank > printedRank && other.value < chosen.value
	})
	mayDateSomethingElse := day != inKey && !slices.ContainsFunc(dates, func(date foundDate) bool {
		return date.value == chosen.value && date.score == chosen.score && !date.isQualified
	}) && slices.ContainsFunc(dates, func(other foundDate) bool {
		return other.rank >= unlabelledRank && other.value != chosen.value
	})
	// In an image, a better date may have been illegible, or this one misread by a day.
	isUnexplained := func(date foundDate) bool {
		differsFromKey := inKey != "" && day != inKey && date.bookedOn() != inKey && date.rank < creditRank
		return date.score == chosen.score && (date.rank == preparedRank || differsFromKey ||
			date.rank <= labelledRank && day != inKey && p.hasUnreadDate())
	}
	chosen.doubtful = chosen.doubtful || !chosen.isExact() && slices.ContainsFunc(dates, isUnexplained)
	differsFromSigned := p.signed.date != "" && p.signed.date != day
	chosen.doubtful = chosen.doubtful || differsFromSigned || chosen.score <= printedRank || chosen.contradictsKey ||
		mayBeBookedLater || mayBePrintDate || mayDateSomethingElse
	return chosen, p.timeOf(chosen, dates)
}

// hasUnreadDate reports whether a date's label has no value that is a date.
func (p *page) hasUnreadDate() bool {
	return slices.ContainsFunc(p.pieces, func(label *piece) bool {
		return label.role == dateRole && !slices.ContainsFunc(p.pieces, func(value *piece) bool {
			return value.label == label && (value.kind == dateFigure || value.kind == dayFigure || compactDate(value) != nil)
		})
	})
}

// isTimedApart reports whether a day has a time of its own. It is then when the payment was made, and not merely the
// day on which one that was prepared earlier is booked.
func isTimedApart(day spei.Date, prepared foundDate, dates []foundDate) bool {
	return prepared.clock != nil && slices.ContainsFunc(dates, func(date foundDate) bool {
		if date.value != string(day) || date.clock == nil || date.rank < paymentRank {
			return false
		}
		clock := readClock(date.clock.lower())
		return !strings.HasPrefix(clock, "00:00") && date.bookedOn() == day && clock < readClock(prepared.clock.lower())
	})
}

// maySettleTogether reports whether two dates can be one payment's calendar day and operation date.
func maySettleTogether(a, b spei.Date) bool {
	return a == b || min(a, b).NextBusinessDay() == max(a, b)
}

// bookedOn returns the operation date of a payment made at the date and its time.
func (d foundDate) bookedOn() spei.Date {
	const cutoff = "18:00"
	day := spei.Date(d.value)
	if !day.IsBusinessDay() || d.clock != nil && readClock(d.clock.lower()) >= cutoff {
		return day.NextBusinessDay()
	}
	return day
}

func (p *page) dates(key string) (dates []foundDate) {
	inKey, _ := spei.DateInKey(key)
	printed := map[*piece]printedDate{}
	for _, part := range p.pieces {
		if compact := compactDate(part); compact != nil && part.labelRole() == dateRole {
			printed[part] = *compact
		} else if part.kind == dateFigure && !part.isKey && part.labelRole() != freeTextRole {
			printed[part] = readDate(part.lower())
		}
	}
	for _, part := range p.pieces {
		if _, ok := printed[part]; !ok {
			continue
		}
		day, isGuess := p.chooseOrder(part, printed, key)
		date := dateAt(part)
		if p.isBrowserStamp(part) || p.isMailStamp(part) {
			date.rank = printedRank
		}
		if day != "" && isEveningInUTC(date.clock) {
			day, isGuess = day.AddDays(-1), true // Some programs mark local time as UTC.
		}
		date.finding = findingAt(part, string(day), date.rank)
		date.doubtful = isGuess
		if date.isQualified && date.rank >= paymentRank {
			date.score -= closeScore / 10 // It loses a tie with a plain label.
		}
		if date.rank == 0 || day == "" {
			continue
		}
		if date.rank > printedRank && (day == inKey || date.bookedOn() == inKey) {
			date.score += keyDateScore
		}
		dates = append(dates, date)
	}
	dates = append(dates, p.yearlessDates(inKey, dates)...)
	p.preferCalendarDays(dates)
	return dates
}

// preferCalendarDays puts a payment's calendar day before the operation date that it rolls into, as Banxico does.
func (p *page) preferCalendarDays(dates []foundDate) {
	for i, date := range dates {
		for _, other := range dates {
			rollsInto := date.value != other.value && string(date.bookedOn()) == other.value
			if date.rank >= qualifiedRank && rollsInto && !p.isOtherMoment(other, date, dates) {
				dates[i].score = max(dates[i].score, min(other.score, receivedRank+keyDateScore)+closeScore)
				// With no time and a vaguer label, it may be a weekend's date of something else.
				dates[i].doubtful = dates[i].doubtful || date.clock == nil && date.rank < other.rank
			}
		}
	}
}

// isOtherMoment reports whether a later day has a better label and a time of its own. The earlier is then when the
// payment was prepared, and not when it was made.
func (p *page) isOtherMoment(later, earlier foundDate, dates []foundDate) bool {
	if earlier.clock == nil || earlier.rank >= later.rank {
		return false
	}
	const minute = len("hh:mm")
	own, other := p.timeOf(later, dates).value, readClock(earlier.clock.lower())
	return own != "" && !strings.HasPrefix(own, "00:00") && !strings.HasPrefix(other, own[:minute])
}

var inUTC = lazy.Regexp(`^(z|\+00:?00| ?\(?(utc|gmt)(\+00:?00)?\)?)$`)

// isEveningInUTC reports whether a time is marked as UTC, and so early that Mexico City is still in the day before.
func isEveningInUTC(clock *piece) bool {
	const midnight = "06:00"
	return clock != nil && inUTC.MatchString(clock.cell.lower[clock.to:]) && readClock(clock.lower()) < midnight
}

var pageAddress = lazy.Regexp(`^(https?://|file://|about:blank)`)

// isBrowserStamp reports whether a date is the one that a browser prints in a page's first or last line, as it does
// the page's address.
func (p *page) isBrowserStamp(date *piece) bool {
	isInMargin := func(c *cell) bool {
		return c.box.SharesLine(p.cells[0].box) || c.box.SharesLine(p.cells[len(p.cells)-1].box)
	}
	hasAddress := slices.ContainsFunc(p.cells, func(c *cell) bool {
		return isInMargin(c) && pageAddress.MatchString(c.lower)
	})
	return hasAddress && isInMargin(date.cell) && date.from == 0 && date.labelRole() != dateRole &&
		clockBeside(date) != nil
}

// isMailStamp reports whether a date is when a printed mail was sent, which may have been to pass it on.
func (p *page) isMailStamp(date *piece) bool {
	isSubject := func(label *piece) bool { return label.wording == "asunto" }
	return strings.HasPrefix(date.labelWording(), "enviado") && slices.ContainsFunc(p.pieces, isSubject)
}

// clockBeside returns the time that is printed with a date: in its cell, or alone on the next line.
func clockBeside(date *piece) *piece {
	pieces := date.cell.pieces
	at := slices.Index(pieces, date)
	for _, i := range []int{at + 1, at + 2, at - 1} {
		if i >= 0 && i < len(pieces) && pieces[i].kind == clockFigure {
			return pieces[i]
		}
	}
	if below := date.cell.below; below != nil && len(below.pieces) == 1 {
		if first := below.pieces[0]; first.kind == clockFigure && first.labelRole() == noRole {
			return first
		}
	}
	return nil
}

// timeOf returns the time printed with the chosen day, or else one with a label of its own. A time with neither is
// likely to be the phone's clock.
func (p *page) timeOf(chosen foundDate, dates []foundDate) finding {
	var candidates []finding
	for _, part := range p.pieces {
		if part.kind != clockFigure || chosen.value == "" {
			continue
		}
		rank := 0.0
		i := slices.IndexFunc(dates, func(date foundDate) bool { return date.clock == part })
		switch {
		case i >= 0 && dates[i].value == chosen.value:
			rank = dates[i].rank
		case i < 0 && (part.labelRole() == clockRole || part.labelRole() == dateRole):
			rank, _ = rankOf(part)
		case i < 0 && strings.HasSuffix(part.cell.lower[:part.from], "a las "):
			rank = unlabelledRank
		}
		if clock := readClock(part.lower()); rank > printedRank && clock != "" {
			candidates = append(candidates, findingAt(part, clock, rank))
		}
	}
	return best(candidates)
}
