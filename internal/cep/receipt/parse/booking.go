package parse

import (
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/value/spei"
)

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

// preferCalendarDays puts a payment's calendar day before the operation date that it rolls into, as Banxico does.
func (p *page) preferCalendarDays(dates []foundDate) {
	for i, date := range dates {
		for _, other := range dates {
			rollsInto := date.value != other.value && string(date.bookedOn()) == other.value
			if date.rank >= qualifiedRank && rollsInto && !p.isMadeLater(other, date, dates) {
				dates[i].score = max(dates[i].score, min(other.score, receivedRank+keyDateScore)+closeScore)
				// With no time and a vaguer label, it may be a weekend's date of something else.
				dates[i].doubtful = dates[i].doubtful || date.clock == nil && date.rank < other.rank
			}
		}
	}
}

// isMadeLater reports whether a later day has a better label and a time of its own. The earlier is then when the
// payment was prepared, and not when it was made.
func (p *page) isMadeLater(later, earlier foundDate, dates []foundDate) bool {
	if earlier.clock == nil || earlier.rank >= later.rank {
		return false
	}
	const minute = len("hh:mm")
	own, other := p.timeOf(later, dates).value, readClock(earlier.clock.lower())
	return own != "" && !strings.HasPrefix(own, "00:00") && !strings.HasPrefix(other, own[:minute])
}
