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
	// hasUnreadRival says that it is in an image where a date's label has no legible value.
	hasUnreadRival bool
}

func mayBeDate(p *piece) bool {
	return p.kind == dateFigure || p.kind == dayFigure || compactDate(p) != nil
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
	chosen.hasUnreadRival = !chosen.isExact() && p.hasUnreadDate()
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
			date.rank <= labelledRank && day != inKey && chosen.hasUnreadRival)
	}
	chosen.doubtful = chosen.doubtful || !chosen.isExact() && slices.ContainsFunc(dates, isUnexplained)
	differsFromSigned := p.signed.date != "" && p.signed.date != day
	chosen.doubtful = chosen.doubtful || differsFromSigned || chosen.score <= printedRank || chosen.contradictsKey ||
		mayBeBookedLater || mayBePrintDate || mayDateSomethingElse
	clock := p.timeOf(chosen, dates)
	clock.doubtful = clock.doubtful || chosen.mayBeOtherMoment(dates)
	return chosen, clock
}

// mayBeOtherMoment reports whether a date in doubt may give way to one with another time, read or unread.
func (d foundDate) mayBeOtherMoment(dates []foundDate) bool {
	hasTimedRival := slices.ContainsFunc(dates, func(other foundDate) bool {
		return other.rank > printedRank && other.value != d.value && other.clock != nil
	})
	return d.doubtful && hasTimedRival || d.mayBeOutranked && !d.isSure()
}

// hasUnreadDate reports whether a date's label has no value that is a date.
func (p *page) hasUnreadDate() bool {
	return slices.ContainsFunc(p.pieces, func(label *piece) bool {
		return label.role == dateRole && !slices.ContainsFunc(p.pieces, func(value *piece) bool {
			return value.label == label && mayBeDate(value)
		})
	})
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
