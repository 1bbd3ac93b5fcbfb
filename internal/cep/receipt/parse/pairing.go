package parse

import (
	"cmp"
	"math"
	"slices"

	"github.com/unavez/unavez/internal/cep/receipt/scan"
)

// How well a value stands to a label, before distance is taken off.
const (
	inlineScore = 12.0
	besideScore = 8.5
	belowScore  = 8.0
	aboveScore  = 6.5
	// unknownScore is for words that are not in the vocabulary, but stand to a figure as a label would.
	unknownScore = 7.5
	// kindScore is added if the value looks like what the label announces, and taken off if it does not.
	kindScore = 3.0
	// columnScore is added if a label and a value have the same place in rows of the same length.
	columnScore  = 2.0
	obliqueScore = 1.5
	// leastScore is the weakest pair that is made, and firmScore the weakest that is relied on.
	leastScore = 3.0
	firmScore  = 6.0
)

// Distances, in heights of the text.
const (
	// maxStagger is how far above or below its label's line a value beside it may stand.
	maxStagger = 3.0
	maxDrop    = 6.0
	maxRise    = 2.0
	// maxShift is how far past its label's end a value under it may start.
	maxShift = 8.0
)

// value is the pieces of a cell from one label to the next.
type value struct {
	pieces []*piece
	box    scan.Box
	// after is the label before it in its cell, or nil.
	after *piece
}

type match struct {
	label *piece
	value *value
	score float64
}

// pair gives each label at most one value, and each value at most one label. A page that stacks them puts its values
// under its labels, or else over them, so both are tried.
func (p *page) pair() {
	const leadForOver = 3
	values, columns := p.values(), p.columns()
	matches, underTotal := p.bestMatches(values, columns)
	p.hasValuesOver = true
	over, overTotal := p.bestMatches(values, columns)
	if p.hasValuesOver = overTotal > underTotal+leadForOver; p.hasValuesOver {
		matches = over
	}
	for _, m := range matches {
		for _, part := range m.value.pieces {
			part.label, part.closeness = m.label, m.score
		}
		// "Cargo" and "Abono" head either a side or a column of amounts.
		if m.label.role == partyRole && len(m.value.pieces) == 1 && m.value.pieces[0].kind == moneyFigure &&
			ledgerWords.MatchString(m.label.wording) {
			m.label.role, m.label.side, m.label.tie = amountRole, neither, untied
		}
	}
}

// bestMatches makes the best pairs first, and sums the scores of the firm ones. It leaves out a side's, which suits
// any line.
func (p *page) bestMatches(values []*value, columns map[*cell]column) (made []match, total float64) {
	var matches []match
	for _, label := range p.pieces {
		if label.kind != phrase {
			continue
		}
		for _, v := range values {
			if score := p.scorePair(label, v, columns); score >= leastScore {
				matches = append(matches, match{label, v, score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	isLabel, isValue := map[*piece]bool{}, map[*piece]bool{}
	for _, m := range matches {
		if isLabel[m.label] || isValue[m.label] || isValue[m.value.pieces[0]] || p.isBlocked(m.label, m.value) {
			continue
		}
		isLabel[m.label] = true
		for _, part := range m.value.pieces {
			isValue[part] = true
		}
		if made = append(made, m); m.score >= firmScore && m.label.role != partyRole {
			total += m.score
		}
	}
	return made, total
}

func (p *page) values() (values []*value) {
	for _, c := range p.cells {
		var open *value
		var label *piece
		for _, part := range c.pieces {
			if part.role != noRole {
				open, label = nil, part
				continue
			}
			if open == nil {
				open = &value{box: part.box, after: label}
				values = append(values, open)
			}
			open.pieces, open.box = append(open.pieces, part), open.box.Union(part.box)
		}
	}
	return slices.DeleteFunc(values, func(v *value) bool { return v.pieces[0].cell.isSpeck() })
}

// isSpeck reports whether the cell is what an engine makes of an icon, or a currency set apart from its figure.
func (c *cell) isSpeck() bool {
	const longestSpeck = 2
	isSlight := len(c.text) <= longestSpeck || loneCurrency.MatchString(c.lower)
	return isSlight && !hasDigit(c.text) && c.pieces[0].role == noRole
}

// column is a cell's place in its row.
type column struct{ place, count int }

func (p *page) columns() map[*cell]column {
	columns := make(map[*cell]column, len(p.cells))
	for _, c := range p.cells {
		var at column
		for _, other := range p.cells {
			if other.box.SharesLine(c.box) {
				at.count++
				if other.box.Left < c.box.Left {
					at.place++
				}
			}
		}
		columns[c] = at
	}
	return columns
}

func (p *page) scorePair(label *piece, v *value, columns map[*cell]column) float64 {
	first := v.pieces[0]
	switch {
	case v.after == label:
		return inlineScore
	case v.after != nil || label.next() != nil || label.cell == first.cell:
		return 0
	case label.role != noRole && label.cell.runsOn() && first == label.cell.below.pieces[0]:
		return firmScore + kindScore*v.suits(label.role)
	case label.role == noRole:
		if label.cell.isOnePhrase() && !label.cell.isSpeck() && first.kind != phrase && p.isBeside(label.box, v.box) {
			return unknownScore
		}
		return 0
	}
	score := p.scoreOf(label.box, v.box)
	if score <= 0 {
		return 0
	}
	const shortestHeader = 3
	if at := columns[label.cell]; at.count >= shortestHeader && at == columns[first.cell] && v.box.Top > label.box.Top {
		score += columnScore
	}
	if label.isOblique {
		score -= obliqueScore
	}
	// The line before "Desde" is the end of the other side's block.
	isOver := v.box.Middle() < label.box.Top && v.box.SharesColumn(label.box)
	if isOver && label.side != neither && !p.hasValuesOver {
		return 0
	}
	return score + kindScore*v.suits(label.role)
}

func (p *page) scoreOf(label, v scan.Box) float64 {
	return max(p.scoreBeside(label, v), p.scoreStacked(label, v))
}

// isBeside reports whether a value is to the right of a label, and about level with it.
func (p *page) isBeside(label, v scan.Box) bool {
	return label.Right <= v.Left && (label.SharesLine(v) || math.Abs(label.Middle()-v.Middle()) < p.unit)
}

func (p *page) scoreBeside(label, v scan.Box) float64 {
	const perUnitAway, mostForDistance, perUnitStaggered = 0.05, 2, 1.6
	gap := (v.Left - label.Right) / p.unit
	// A label and a value of different heights may be level at the top, in the middle or at the bottom.
	stagger := min(math.Abs(v.Top-label.Top), math.Abs(v.Middle()-label.Middle()), math.Abs(v.Bottom-label.Bottom))
	if stagger /= p.unit; gap < -1 || stagger > maxStagger {
		return 0
	}
	return besideScore - min(mostForDistance, perUnitAway*gap) - perUnitStaggered*stagger
}

func (p *page) scoreStacked(label, v scan.Box) float64 {
	const perUnitAway, mostForDistance, perUnitAskew, mostForAskew, forShift = 0.9, 3.5, 0.1, 1, 2.0
	if p.hasValuesOver {
		label.Top, label.Bottom, v.Top, v.Bottom = -label.Bottom, -label.Top, -v.Bottom, -v.Top
	}
	askew := min(math.Abs(v.Left-label.Left), math.Abs(v.Centre()-label.Centre()), math.Abs(v.Right-label.Right))
	cost := min(mostForAskew, perUnitAskew*askew/p.unit)
	drop, rise := (v.Top-label.Bottom)/p.unit, (label.Top-v.Bottom)/p.unit
	isUnder := v.Middle() > label.Bottom && drop < maxDrop
	switch {
	case isUnder && label.SharesColumn(v):
		return belowScore - cost - min(mostForDistance, perUnitAway*drop)
	case isUnder && v.Left >= label.Right && v.Left-label.Right < maxShift*p.unit:
		return belowScore - cost - min(mostForDistance, perUnitAway*drop) - forShift
	case v.Middle() < label.Top && rise < maxRise && label.SharesColumn(v):
		return aboveScore - cost - perUnitAway*rise
	}
	return 0
}

// suits returns 1 if the value looks like what a role announces, -1 if it does not, and 0 if that role takes anything.
func (v *value) suits(r role) float64 {
	holds := func(test func(*piece) bool) float64 {
		if slices.ContainsFunc(v.pieces, test) {
			return 1
		}
		return -1
	}
	switch r {
	case keyRole:
		return holds(mayBeKey)
	case referenceRole:
		return holds(func(p *piece) bool { return p.kind == code })
	case amountRole, feeRole:
		return holds(func(p *piece) bool { return p.kind == moneyFigure || mayBeBareAmount(p) })
	case dateRole:
		return holds(mayBeDate)
	case clockRole:
		return holds(func(p *piece) bool { return p.kind == clockFigure })
	case accountRole, partyRole:
		return max(0, holds(mayBeAccount))
	case bankRole:
		return max(0, holds(func(p *piece) bool { return p.kind == phrase && len(banksIn(p.lower())) > 0 }))
	case freeTextRole:
		return holds(func(p *piece) bool { return p.kind == freeText })
	default:
		return max(0, holds(func(p *piece) bool { return r == otherRole && p.kind == code })) * 2 / 3
	}
}

// isBlocked reports whether other text stands between a label and a value.
func (p *page) isBlocked(from *piece, to *value) bool {
	label, v := from.box, to.box
	if to.after == from || from.cell.runsOn() && from.cell.below == to.pieces[0].cell {
		return false
	}
	isBeside := p.scoreBeside(label, v) >= p.scoreStacked(label, v)
	upper, lower := label, v
	if v.Middle() < label.Middle() {
		upper, lower = v, label
	}
	return slices.ContainsFunc(p.cells, func(c *cell) bool {
		if c == from.cell || c == to.pieces[0].cell || c.isSpeck() {
			return false
		}
		if isBeside {
			isOnTheWay := c.box.SharesLine(label) || c.box.SharesLine(v)
			isItsOwnLabel := c.box.SharesLine(v) && !label.SharesLine(v) && c.box.SharesColumn(label)
			return isOnTheWay && (c.box.Centre() > label.Right || isItsOwnLabel) && c.box.Right <= v.Left
		}
		isOnTheWay := c.box.SharesColumn(label) || c.box.SharesColumn(v)
		return isOnTheWay && c.box.Middle() > upper.Bottom && c.box.Middle() < lower.Top
	})
}

// isEmpty reports whether a label was given no value.
func (p *page) isEmpty(label *piece) bool {
	return !slices.ContainsFunc(p.pieces, func(v *piece) bool { return v.label == label })
}

func (p *page) hasEmptyLabel(r role) bool {
	return slices.ContainsFunc(p.pieces, func(label *piece) bool { return label.role == r && p.isEmpty(label) })
}
