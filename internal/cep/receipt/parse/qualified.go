package parse

import (
	"slices"

	"github.com/unavez/unavez/internal/value/lazy"
)

var (
	// labelWord leaves out what is too short to change a label's meaning, such as "de", or an icon read as a letter.
	labelWord = lazy.Regexp(`[a-z]{3,}`)
	// paymentWord is a word for the payment, or for what is done with it.
	paymentWord = lazy.Regexp(`^(spei|orden|(opera|trans|tras|envi|pag|abon|dep|acredit|recib|recep|liquid|carg|retir` +
		`|movim|aplic|ejecu|realiz|efect|proces|dispers|liber|complet|instruc|interbanc|electr|exitos)\w*[^s]` +
		`|pay|payment|paid|sent|settle\w*[^s]|execut\w*[^s]|debit|credited|received|remittance|remesa)$`)
	// neutralWord may stand in the label of any payment's amount or date.
	neutralWord = lazy.Regexp(`^(del|una|por|fue|con|sin|mas|que|the|and|out|you|monto|importe|imp|cantidad|total` +
		`|neto|valor|amount|value|mx[np]|pesos|moneda|nacional|iva|inclu\w+|benefici\w+|destin\w+|terceros|contacto` +
		`|fecha|hora|dia|date|time|calendario|centro|mexico|cdmx)$`)
	// neutralPhrase is the only way in which such a label names an account or a fee.
	neutralPhrase = lazy.Regexp(`\b((abon|dep|carg|acredit)\w*) (a|en) (la |[st]u )?cuenta|\b(sin|con|mas) comisi\w+`)
	stillOwed     = lazy.Regexp(`\bpor \w+[aei]r\b`)
)

// isQualified reports whether the label of an amount or a date may speak of something other than the payment, as
// "Deuda total" and "Fecha de abono de intereses" do. No list of such things could be whole, so any word counts that
// is not known to be harmless. So does a plural, which speaks of a sum.
func isQualified(wording string) bool {
	words := labelWord.FindAllString(neutralPhrase.ReplaceAllString(wording, "$1"), -1)
	return stillOwed.MatchString(wording) || slices.ContainsFunc(words, func(word string) bool {
		return !paymentWord.MatchString(word) && !neutralWord.MatchString(word)
	})
}

// namesPayment reports whether a label with no noun for money is only a word for the payment, as "Transferencia" is.
func namesPayment(wording string) bool {
	return slices.ContainsFunc(labelWord.FindAllString(wording, -1), paymentWord.MatchString) && !isQualified(wording)
}
