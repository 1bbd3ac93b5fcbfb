package parse

import (
	"math"
	"slices"

	"github.com/unavez/unavez/internal/cep/receipt/scan"
	"github.com/unavez/unavez/internal/value/lazy"
)

// side is the end of the payment that a piece describes.
type side int

const (
	neither side = iota
	origin
	destination
)

// tie is how a piece comes to be on a side, from the weakest way to the surest.
type tie int

const (
	untied tie = iota
	// earlierRow is a row above whose label names a side. The next row may be about the same side, or the other.
	earlierRow
	// heading is a label that stands over a block.
	heading
	ownLabel
)

var (
	bothSides   = lazy.Regexp(`origen\W+(y\W+)?destino`)
	originWords = lazy.Regexp(`origen|\borig\b|ordenante|emisor|remitente|pagador$|retir(o|ar)|\bcargo\b` +
		`|cargar|cargad[oa] a|debitar|^desde\b|^de la cuenta` +
		`|\b(tu|su|mi) (cuenta|tarjeta|clabe)|(pagado|pagaste) con|(enviad[oa]|ordenad[oa]) (por|desde)` +
		`|qu(e|ien) envia` +
		`|(debit|withdrawal) account|ordering|sender|payer|remitt(er|ing)|source|\bfrom\b|originator|operante|\bord\.`)
	destinationWords = lazy.Regexp(`destin|\bdest\b|benef|receptor|contraparte|abonar|depositar|acreditar` +
		`|\btercero$` +
		`|(^|(cuenta|cta|clabe|banco|datos)\b.{0,6})(dep.{1,2}sito|abono)$|cuenta asociada|^hacia\b` +
		`|a favor de|qu(e|ien) recibe|recibid[oa] por|(dep.{1,2}sit(o|ado)|abon(o|ado)|acreditado) (a|en)$` +
		`|(enviad[oa]|enviaste|envio|transferiste|transferencia|transferir|pagar) a$|\ba ?la (cuenta|clabe|tarjeta)` +
		`|\ba [st]u (cuenta|clabe)|(abon|dep.sit|recib)\w* en [st]u (cuenta|clabe)` + // A notice to the payee.
		`|^to (account|bank)|(credit|deposit) account|^al contacto|recipient|payee|receiv(er|ing)`)
	ledgerWords = lazy.Regexp(`^(cargo|abono|retiro|dep.sito)s?$`)
	// shortSides are too common to name a side unless they stand alone.
	shortSides = map[string]side{
		"de": origin, "envia": origin, "para": destination, "a": destination, "to": destination, "recibe": destination,
	}
)

// sideNamed returns the side that a label names. If it names both, the first counts.
func sideNamed(wording string, standsAlone bool) side {
	if named, ok := shortSides[wording]; ok && standsAlone {
		return named
	}
	from, to := originWords.FindStringIndex(wording), destinationWords.FindStringIndex(wording)
	switch {
	case from != nil && (to == nil || from[0] < to[0]):
		return origin
	case to != nil:
		return destination
	}
	return neither
}

// assignSides gives each value the side of its label, or else that of the nearest label before it that names one.
func (p *page) assignSides() {
	rulers := p.rulers()
	for _, part := range p.pieces {
		if part.side != neither || part.kind == freeText {
			continue
		}
		isLabelled := part.closeness >= firmScore && slices.Contains(rulers, part.label)
		if isLabelled && !bothSides.MatchString(part.label.wording) {
			part.side, part.tie = part.label.side, ownLabel
			continue
		}
		box := part.box
		if part.label != nil && part.label.box.SharesLine(box) {
			box = box.Union(part.label.box)
		}
		if ruler := p.nearestRuler(rulers, box); ruler != nil {
			part.side, part.tie = ruler.side, p.tieTo(ruler, part)
		}
	}
}

// rulers returns the labels that name a side. Under one heading for both, the origin's entry ends with its account,
// and the destination's is given a label of its own.
func (p *page) rulers() (rulers []*piece) {
	var listsBoth *piece
	hasAccount := false
	for _, part := range p.pieces {
		hasAccount = hasAccount || mayBeAccount(part)
		switch {
		// Before the payer's account, an engine's "A" may be an icon.
		case part.text() == "a", part.text() == "A" && !hasAccount && !part.isExact():
			part.side, part.tie = neither, untied
		case part.side != neither:
			rulers, listsBoth = append(rulers, part), nil
			if bothSides.MatchString(part.wording) {
				listsBoth = part
			}
		case listsBoth != nil && mayBeAccount(part):
			under := part.cell.box
			under.Top = under.Bottom - p.unit/4
			under.Bottom += p.unit / 4
			part.side, part.tie = origin, heading
			rulers, listsBoth = append(rulers, &piece{side: destination, box: under, cell: &cell{box: under}}), nil
		}
	}
	return rulers
}

// nearestRuler weighs the distance up to each label against the distance to its column.
func (p *page) nearestRuler(rulers []*piece, box scan.Box) (nearest *piece) {
	const maxReach, perUnitAside, mostForAside, forStandingRight = 24, 0.6, 7, 4
	least := float64(maxReach)
	for _, ruler := range rulers {
		cost := (box.Middle() - ruler.box.Middle()) / p.unit
		switch aside := max(ruler.box.Left-box.Right, box.Left-ruler.box.Right, 0) / p.unit; {
		case ruler.box.SharesLine(box) && ruler.box.Left <= box.Left, p.isBeside(ruler.box, box):
			cost = aside/100 + math.Abs(cost)/10
		case ruler.box.SharesLine(box) || cost < 0:
			continue
		case ruler.box.Left > box.Right && !p.isCentredHeading(ruler):
			cost += forStandingRight + min(mostForAside, perUnitAside*aside) + aside/100
		default:
			cost += min(mostForAside, perUnitAside*aside) + aside/100 + math.Abs(ruler.box.Left-box.Left)/p.unit/1000
		}
		if cost < least {
			nearest, least = ruler, cost
		}
	}
	return nearest
}

// isCentredHeading reports whether nothing starts under a label's own start, so that its column is wider than it is.
func (p *page) isCentredHeading(label *piece) bool {
	return !slices.ContainsFunc(p.cells, func(c *cell) bool {
		return c.box.Top > label.box.Bottom && math.Abs(c.box.Left-label.box.Left) < p.unit
	})
}

// tieTo returns how surely a piece is on the side of a label that is not its own.
func (p *page) tieTo(ruler, part *piece) tie {
	// In "Cuenta destino   CLABE 646…", the nearer label only says what kind of account it is.
	hasOwnRow := part.label != nil && part.label.cell != part.cell
	isUnder := ruler.role == accountRole && ruler.cell.below == part.cell && len(ruler.cell.pieces) == 1 &&
		p.isEmpty(ruler)
	if !hasOwnRow && (ruler.box.SharesLine(part.box) || p.isBeside(ruler.box, part.box) || isUnder) {
		return ownLabel
	}
	beside := p.cellAfter(ruler.cell)
	isRowLabel := ruler.next() != nil ||
		beside != nil && (beside.pieces[0].side == neither || beside.pieces[0].label == ruler)
	// A row that names a party but no account is usually followed by that party's account and bank.
	isUnfinished := ruler.role != accountRole && !slices.ContainsFunc(p.pieces, func(other *piece) bool {
		return other.box.SharesLine(ruler.box) && other.box.Left > ruler.box.Left && mayBeAccount(other)
	})
	const nearLines = 8
	isNear := part.box.Top-ruler.box.Bottom < nearLines*p.unit
	if !isRowLabel || isNear && (isUnfinished || !hasOwnRow) {
		return heading
	}
	return earlierRow
}
