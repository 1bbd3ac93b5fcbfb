package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/value/lazy"
	"github.com/unavez/unavez/internal/value/spei"
)

// leadDays is how long after a receipt is made its payment may be booked.
const leadDays = 5

// americanStamp is how programs set to English print a moment: no leading zero, and AM or PM.
var americanStamp = lazy.Regexp(`^(\d/\d\d?|\d\d/\d)/\d+,? \d\d?:[\d:]+ ?[AP]M`)

func isAmericanStamp(date *piece) bool { return americanStamp.MatchString(date.cell.text[date.from:]) }

// chooseOrder reads a numeric date day first, as Mexico does, unless something on the page or in the file says not to.
// Some banks do put the month first, so an order that nothing bears out is a guess.
func (p *page) chooseOrder(part *piece, all map[*piece]printedDate, key string) (date spei.Date, isGuess bool) {
	d := all[part]
	if d.dayFirst == "" || d.monthFirst == "" || d.dayFirst == d.monthFirst {
		return cmp.Or(d.dayFirst, d.monthFirst), false
	}
	inKey, _ := spei.DateInKey(key)
	forDay := inKey != "" && maySettleTogether(d.dayFirst, inKey)
	forMonth := inKey != "" && maySettleTogether(d.monthFirst, inKey)
	isStampedMonthFirst := false
	for at, other := range all {
		if at != part && isAmericanStamp(at) && other.monthFirst == d.monthFirst {
			isStampedMonthFirst = true
		}
		switch {
		case !other.isNumeric:
			forDay, forMonth = forDay || other.dayFirst == d.dayFirst, forMonth || other.dayFirst == d.monthFirst
		case yearDigits(at) == yearDigits(part): // A browser prints its own date on the page, in its own way.
			forDay, forMonth = forDay || other.monthFirst == "", forMonth || other.dayFirst == ""
		}
	}
	const usualDelayDays = 10
	made := cmp.Or(p.days.Made, p.days.Received) // A receipt is usually sent within days of being made.
	isPossible := func(day spei.Date) bool { return day <= made.AddDays(leadDays) }
	isRecent := func(day spei.Date) bool { return day >= made.AddDays(-usualDelayDays) && isPossible(day) }
	hintsAtDay, hintsAtMonth := isHintedAt(d.dayFirst, part, key), isHintedAt(d.monthFirst, part, key)
	switch {
	case forDay:
		return d.dayFirst, forMonth
	case forMonth:
		return d.monthFirst, false
	case hintsAtDay && !hintsAtMonth, isRecent(d.dayFirst):
		return d.dayFirst, hintsAtMonth && !hintsAtDay
	case hintsAtMonth && !hintsAtDay, isRecent(d.monthFirst), isAmericanStamp(part), isStampedMonthFirst,
		!isPossible(d.dayFirst) && isPossible(d.monthFirst):
		return d.monthFirst, true
	}
	return d.dayFirst, isPossible(d.monthFirst)
}

func yearDigits(date *piece) int { return len(lastDigits.FindString(date.text())) }

// weekdays are in package time's order.
var weekdays = []string{"dom|sun", "lun|mon", "mar|tue", "mie|wed", "jue|thu", "vie|fri", "sab|sat"}

var lastWord = lazy.Regexp(`\b([a-z]{3})[a-z]*\W*$`)

// isHintedAt reports whether a date falls on the weekday that is printed before it, or its digits are in a key of no
// known shape.
func isHintedAt(day spei.Date, part *piece, key string) bool {
	before := lastWord.FindStringSubmatch(part.cell.lower[:part.from])
	names := strings.Split(weekdays[day.Start().Weekday()], "|")
	return before != nil && slices.Contains(names, before[1]) || strings.Contains(key, day.Format("060102"))
}

// yearlessDates reads dates such as "7 de marzo", if the page has no whole date but that of its printing. The year is
// the key's, or else the last before the file was made, printed or received. Streets have such names too, so each
// needs a label, a time or a cell of its own.
func (p *page) yearlessDates(inKey spei.Date, whole []foundDate) (dates []foundDate) {
	latest := cmp.Or(inKey, p.days.Made)
	for _, date := range whole {
		if date.rank > printedRank {
			return nil
		}
		latest = cmp.Or(latest, spei.Date(date.value))
	}
	latest = cmp.Or(latest, p.days.Received)
	for _, part := range p.pieces {
		if part.kind != dayFigure {
			continue
		}
		date := dateAt(part)
		day := lastDayUpTo(part.lower(), latest.AddDays(leadDays))
		fillsCell := weekdayOnly.MatchString(part.cell.lower[:part.from]) && part.next() == nil
		isDate := part.labelRole() == dateRole || date.clock != nil || fillsCell
		if !isDate || day == "" || date.rank <= printedRank {
			continue
		}
		date.finding = findingAt(part, string(day), date.rank)
		date.doubtful = inKey == "" || !maySettleTogether(day, inKey)
		dates = append(dates, date)
	}
	return dates
}

var weekdayOnly = lazy.Regexp(`^((lun|mar|mie|jue|vie|sab|dom|hoy|ayer)[a-z]*\W+)?$`)
