package parse

import (
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/value/lazy"
	"github.com/unavez/unavez/internal/value/money"
)

const (
	// figure is a number with any separators. An engine may leave a space beside one, or in place of one.
	figure   = `\d+(?:[.,'] ?\d+| [.,]\d+| \d{3}[.,]\d\d)*`
	currency = `(?:mxn|mxp|m\.? ?n\b\.?|pesos)`
)

var (
	// moneyText has a currency before or after it, or else separators. An engine may read $ as S.
	moneyText = lazy.Regexp(`(?:\$|\bmx(?:[np]|\b) ?\$?)[ *$s-]{0,12}` + figure + `(?: ?` + currency + `)?` +
		`|(?:\bs ?)?(?:` + figure + ` ?` + currency + `|(?:\d{1,3}(?:[,.'] ?\d{3})+|\d+) ?[.,]\d\d\b` +
		`|\d{1,3}(?:,\d{3})+(?:\.\d+)?\b)`)
	figureText   = lazy.Regexp(figure)
	currencyText = lazy.Regexp(`\$|mx|m\.? ?n|pesos`)
	loneCurrency = lazy.Regexp(`^\W*` + currency + `\W*$`)
	bareAmount   = lazy.Regexp(`^\d{1,9}(\.\d{1,6})?$`)

	// These qualify an amount's label.
	feeWords = lazy.Regexp(`comisi|\b[il]\.?v\.?a\b|saldo|disponible|l.mite|m.ximo|impuesto` +
		`|\bfee|\btax|usd|d.lar|commission|\bvat\b|retenci|retenid|acumulad|\bhasta\b|available|\blimit\b|balance`)
	chargeWords = lazy.Regexp(`comisi|\b[il]\.?v\.?a\b|costo|\bfee|commission|charges|tarifa|cargos? por`)
	taxWords    = lazy.Regexp(`\b[il]\.?v\.?a\b`)
	// feeAside mentions a fee or a tax without being one, as "Importe (IVA incluido)" does.
	feeAside   = lazy.Regexp(`\bsin\b|^(importe|monto|total)( total)?\W+((con|mas|incluye) iva|iva( \d+ ?%)? incluido)`)
	totalWords = lazy.Regexp(`\btotal|cargad|de cargo|descont`)
	// owedWords describe what was billed, which need not be what was paid.
	owedWords    = lazy.Regexp(`factura|bruto|adeudo|invoice`)
	foreignMoney = lazy.Regexp(`^ ?(usd|eur|dls|dolar|udis)`)
	foreignSign  = lazy.Regexp(`\b(usd?|eur) ?$`)

	// thousandsBefore and threeDigitsFirst are the parts of "1 234.50", which may be one figure or two.
	thousandsBefore  = lazy.Regexp(`(^|\D)\d{1,3}[ ,]$`)
	threeDigitsFirst = lazy.Regexp(`^\d{3}\b`)
	centsAfter       = lazy.Regexp(`^ \d\d($| )`)

	withCents   = lazy.Regexp(`^(\d+|\d{1,3}(?:[.,' ]\d{3})+)(?:[.,](\d\d?)|\.(\d\d)00+)$`)
	withMills   = lazy.Regexp(`^(\d{4,}|\d{1,3}(?:,\d{3})+)\.(\d\d)()0$`)
	joinedCents = lazy.Regexp(`^(\d{1,3}(?:,\d{3})+)(\d\d)()$`)
	noCents     = lazy.Regexp(`^([1-9]\d{0,8}|\d{1,3}(?:[.,']\d{3})+)()()$`)
	lostPoint   = lazy.Regexp(`^(\d{2,3})(\d\d)()$`)
)

// mayBeBareAmount reports whether a piece is a number that only its label can show to be money.
func mayBeBareAmount(p *piece) bool {
	return p.kind == code && bareAmount.MatchString(p.text()) && !strings.HasPrefix(p.text(), "00")
}

// The weight of a figure as the amount.
const (
	signedAmountScore   = 12.0
	labelledAmountScore = 7.0
	// namedAmountScore is for a row such as "Transferencia", which rivals any label.
	namedAmountScore = 6.4
	// plainTotalScore is for a total on a page that shows no fee, and totalScore for one that may hold a fee.
	plainTotalScore = 5.9
	bareAmountScore = 4.6
	// qualifiedAmountScore is for a label such as "Monto restante", which may be the amount of something else.
	qualifiedAmountScore  = 4.6
	unlabelledAmountScore = 3.5
	totalScore            = 2.4
	unlikelyAmountScore   = 1.0
	// proseAmountScore is for a figure late in a sentence, which may be small print about limits.
	proseAmountScore = 4.0
	largePrintScore  = 2.0
	// largePrint is in heights of the usual text.
	largePrint = 1.35
)

// amount prefers a figure labelled as the amount, then one in large print. A total with a fee in it comes last.
func (p *page) amount(sender string) finding {
	shown := p.charges()
	var candidates []finding
	for _, part := range p.pieces {
		if !mayBeAmount(part) || p.isForeign(part) || p.followsFee(part) {
			continue
		}
		pesos, hasCents := parseFigure(part.lower(), !part.isExact() && (sender == banCoppel || sender == klar))
		if pesos == 0 {
			continue
		}
		found := findingAt(part, pesos.String(), amountScore(part, pesos, shown))
		// An engine drops raised cents or a last digit, or joins the cents to the pesos.
		found.doubtful = found.score <= totalScore || !hasCents && !part.isExact()
		found.doubtful = found.doubtful || mayBePartOfFigure(part, hasCents)
		if p.headsList(part) {
			found.score, found.doubtful = min(found.score, qualifiedAmountScore), true
		}
		switch isLarge := part.box.Height() > largePrint*p.unit; {
		case pesos == p.signed.amount && p.signed.isExact:
			found.score, found.doubtful = signedAmountScore, false
		case isLarge && found.score == labelledAmountScore:
			found.score += closeScore / 2 // An advertisement has large print too, so another label is still a rival.
		case isLarge:
			found.score += largePrintScore
		case !part.isExact() && part.labelRole() != amountRole:
			found.doubtful = true // It may be a fee or a balance whose label was illegible.
		}
		if part.labelRole() == amountRole && namesPayment(part.labelWording()) {
			found.score += closeScore / 4 // It settles a tie with a bare "Importe", which stays a rival.
		}
		const perDigit = 0.01 // Between equals, the smaller is likelier to be a fee.
		found.score += perDigit * float64(len(found.value))
		candidates = append(candidates, found)
	}
	chosen := best(candidates)
	isRival := func(other finding) bool { return other.value != chosen.value && other.score >= unlabelledAmountScore }
	isWeak := chosen.score < unlabelledAmountScore+largePrintScore
	chosen.doubtful = chosen.doubtful || isWeak && slices.ContainsFunc(candidates, isRival)
	return chosen
}

// mayBePartOfFigure reports whether the digits beside a figure may be its thousands or its cents.
func mayBePartOfFigure(part *piece, hasCents bool) bool {
	return thousandsBefore.MatchString(part.cell.text[:part.from]) && threeDigitsFirst.MatchString(part.text()) ||
		!hasCents && centsAfter.MatchString(part.cell.text[part.to:])
}

// headsList reports whether a figure is the first of a column of them, under one label.
func (p *page) headsList(part *piece) bool {
	next := p.cellBelow(part.cell, 2*wrapGap)
	if part.label == nil || part.label.box.SharesLine(part.box) || next == nil || len(next.pieces) != 1 {
		return false
	}
	other := next.pieces[0]
	return other.kind == moneyFigure && other.labelRole() == noRole && digitsOf(other.text()) != digitsOf(part.text())
}

func mayBeAmount(part *piece) bool {
	wording := part.labelWording()
	isFee := part.labelRole() == feeRole || feeWords.MatchString(wording) && !feeAside.MatchString(wording)
	isFigure := part.kind == moneyFigure || part.labelRole() == amountRole && mayBeBareAmount(part)
	return isFigure && !isFee && !part.isKey
}

// isForeign reports whether another currency is named before a figure, after it, or in the next column.
func (p *page) isForeign(part *piece) bool {
	before, after := part.cell.lower[:part.from], part.cell.lower[part.to:]
	next := p.cellAfter(part.cell)
	if after == "" && next != nil && len(next.words) == 1 && !currencyText.MatchString(part.lower()) {
		after = next.lower
	}
	return foreignSign.MatchString(before) || foreignMoney.MatchString(after)
}

func amountScore(part *piece, pesos money.Pesos, shown charges) float64 {
	isLabelled := part.labelRole() == amountRole
	isTotal := isLabelled && totalWords.MatchString(part.labelWording())
	isSubtotal := strings.Contains(part.labelWording(), "subtotal")
	switch {
	case isLabelled && owedWords.MatchString(part.labelWording()),
		isSubtotal && (len(shown.fees) == 0 || shown.addsTax(pesos)): // The tax on a purchase is paid with it.
		return unlikelyAmountScore
	case isTotal && shown.mayBeIn(pesos), part.label != nil && shown.addsFee(pesos):
		return totalScore
	case isLabelled && part.kind != moneyFigure && !strings.Contains(part.text(), "."):
		return bareAmountScore
	case isLabelled && part.label.cell == part.cell && len(strings.Fields(part.label.text())) > maxLabelWords:
		return proseAmountScore
	case isLabelled && isQualified(part.labelWording()):
		return qualifiedAmountScore
	case isTotal:
		return plainTotalScore
	case isLabelled:
		return labelledAmountScore
	case part.label != nil && namesPayment(part.label.lower()):
		return namedAmountScore
	case !currencyText.MatchString(part.lower()) || len(part.cell.words) > maxLabelWords:
		return unlikelyAmountScore
	}
	return unlabelledAmountScore
}

var looseSeparators = strings.NewReplacer(", ", ",", ". ", ".", " ,", ",", " .", ".")

// parseFigure reads the pesos in a text, or returns 0. Cents that have lost their point show as a group of five digits
// or, where the bank is known to raise them, as four digits or more with no comma.
func parseFigure(text string, raisesCents bool) (pesos money.Pesos, hasCents bool) {
	text = strings.ReplaceAll(looseSeparators.Replace(figureText.FindString(text)), "..", ".")
	forms := []*lazy.Pattern{withCents, withMills, joinedCents, noCents}
	if raisesCents {
		forms = []*lazy.Pattern{withCents, joinedCents, lostPoint, noCents}
	}
	for _, form := range forms {
		if parts := form.FindStringSubmatch(text); parts != nil {
			whole, cents := strings.TrimLeft(digitsOf(parts[1]), "0"), (parts[2] + parts[3] + "00")[:2]
			if whole == "" {
				whole = "0"
			}
			pesos, err := money.ParsePesos(whole + "." + cents)
			if err != nil {
				return 0, false
			}
			return pesos, form == withCents && len(parts[2]+parts[3]) == len("00")
		}
	}
	return 0, false
}
