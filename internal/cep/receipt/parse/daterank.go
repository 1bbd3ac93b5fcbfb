package parse

import (
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/value/lazy"
)

// The weight of a date or a time, by what its label says of it.
const (
	creditRank   = 13.0
	receivedRank = 8.7
	paymentRank  = 7.6
	labelledRank = 6.5
	// qualifiedRank is for a label such as "Fecha de apertura", which may be the date of something else.
	qualifiedRank  = 5.6
	preparedRank   = 5.3
	unlabelledRank = 5.0
	// datelineRank is for the place and date that head a letter.
	datelineRank = 4.5
	printedRank  = 1.0
	// dueRank is a last resort: a portal may call the day for which a payment was ordered its due date.
	dueRank = 0.5
	// keyDateScore is added if the key holds the same date. It just lifts a date with no label over the payment's rank.
	keyDateScore = 2.7
)

// dateRanks is in order of precedence: "Fecha de captura de la operación" is when it was prepared.
var dateRanks = []struct {
	words *lazy.Pattern
	rank  float64
}{
	{lazy.Regexp(`vigen|l.mite|corte|nacim|expir|pr.xim|siguiente|\bnext\b`), 0},
	{lazy.Regexp(`venc|due`), dueRank},
	{lazy.Regexp(`consult|impres|descarg|genera|emisi|expedi|print|acceso|ingreso`), printedRank},
	{lazy.Regexp(`sesi.n|actual|report|hoy es|de hoy|today|ultim|\brun date|de (la )?factura$|invoice`), printedRank},
	{lazy.Regexp(`anterior|saldo al|del correo|\b(antes|partir) del?$|\bhasta( el)?$`), printedRank},
	{lazy.Regexp(`captur|creaci|\balta\b|solicit|regist|elabora|program|creat|concerta`), preparedRank},
	{lazy.Regexp(`abono|acredit`), creditRank},
	{lazy.Regexp(`recepci|liquida`), receivedRank},
	{lazy.Regexp(`aplica|opera|ejecu|transac|transfer|pago|envi|proces`), paymentRank},
	{lazy.Regexp(`movim|val[ou]|efect|realiz|payment|settle|execut`), paymentRank},
	{lazy.Regexp(`pagad|dispers|liber[oa]|complet|\bpaid\b|fecha del? (cargo|dep.sito|retiro)|depositad`), paymentRank},
	{lazy.Regexp(`autoriz|\bel dia$`), labelledRank},
	{lazy.Regexp(`fecha (y hora )?del? `), qualifiedRank},
	{lazy.Regexp(`fecha|date|hora|time`), labelledRank},
	{lazy.Regexp(`\w\W* a$`), datelineRank},
}

// rankOf goes by the words just before a date, such as "Impreso el", or else by its label, and says which.
func rankOf(part *piece) (rank float64, wording string) {
	if isInRange(part) {
		return printedRank, ""
	}
	wordings := []string{part.labelWording()}
	if part.label != nil && part.label.role == noRole {
		wordings[0] = part.label.lower()
	}
	if i := slices.Index(part.cell.pieces, part); i > 0 && part.cell.pieces[i-1].kind == phrase {
		if before := part.cell.pieces[i-1]; before != part.label {
			words := strings.Fields(before.lower())
			wordings = slices.Insert(wordings, 0, strings.Join(words[max(0, len(words)-closingWords):], " "))
		}
	}
	for _, wording := range wordings {
		for _, entry := range dateRanks {
			if entry.words.MatchString(wording) {
				return entry.rank, wording
			}
		}
	}
	return unlabelledRank, ""
}

var rangeLink = lazy.Regexp(`^ ?(al?|-|hasta( el)?|y( el)?|to) ?$`)

// isInRange reports whether a date starts or ends a period, as in "del 01/10/2026 al 31/10/2026".
func isInRange(date *piece) bool {
	return slices.ContainsFunc(date.cell.pieces, func(other *piece) bool {
		if other == date || other.kind != dateFigure || other.text() == date.text() {
			return false
		}
		return rangeLink.MatchString(date.cell.lower[min(date.to, other.to):max(date.from, other.from)])
	})
}
