package parse

import (
	"math"
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/value/lazy"
)

// role is what a label says that its value is.
type role int

const (
	noRole role = iota
	keyRole
	referenceRole
	amountRole
	// feeRole is money that is not the payment: a fee, a tax or a balance.
	feeRole
	dateRole
	clockRole
	accountRole
	bankRole
	nameRole
	// partyRole names a side and nothing more, as "Destino" does.
	partyRole
	freeTextRole
	otherRole
)

// vocabulary gives the nouns of each role. The first noun in a label decides: "Fecha de abono en la cuenta" is a date.
// Stems end before an accented letter, which engines often misread.
var vocabulary = []struct {
	role  role
	nouns *lazy.Pattern
}{
	{keyRole, nouns(`((clave|cve|codigo|numero|num|no|folio|id|referencia)\W*(unic. )?(de\W*)?)?(rastre|rast\b)` +
		`|tracking|trace\b|(clave|cve|codigo)\W*(de )?(spei|cep|banxico|seguimiento|r[ae]s?t[re]{2}o)` +
		`|numero de seguimiento`)},
	{freeTextRole, nouns(`concept|motivo|mensaje|descrip|nota\b|prop.sito|comentario|observaci|leyenda|asunto|alias` +
		`|memo\b|ref\w*\W*alfa`)},
	{referenceRole, nouns(`referenc|ref\b`)},
	{amountRole, nouns(`monto|importe|cantidad|enviaste|transferiste|pagaste|amount|total\b|valor$|neto\b|imp\.`)},
	{feeRole, nouns(`comisi|[il]\.?v\.?a\b|saldo|disponible|costo|l.mite|impuesto|fees?\b|charges|balance|tax\b` +
		`|tipo de cambio|cashback|tarifa|cargos? por|retenci|isr\b|commission|vat\b|exchange rate|^com\.`)},
	{dateRole, nouns(`fecha|(value )?date\b|dia\b|\w{3,}ad[oa] el$`)},
	{clockRole, nouns(`hora\b|horario|time\b`)},
	{accountRole, nouns(`cuenta|cta\b|clabe|tarjeta|account|celular|tdd\b`)},
	{bankRole, nouns(`(nombre (del?|de la) )?(banco([^mp]|$)|bco\b|instituci|entidad|bank\b|participante` +
		`|contraparte)`)}, // Bancomer and BanCoppel are names.
	{nameRole, nouns(`nombre|titular|raz.n social|name\b|(cliente|empresa|usuario|contacto)$`)},
	{otherRole, nouns(`folio|autorizaci|contrato|rfc|curp|id\b|serie|estado|estatus|status|tipo\b|divisa|moneda` +
		`|currency|confirmaci|comprobante\W*$|sucursal|plaza|lote\b|sello|cadena|correo|e-?mail` +
		`|tel\b|tel.fono|factura` +
		`|(n.mero|num|no|c.digo|clave)\W*(de )?(operaci|transacci|movimiento|control|orden\b|solicitud|confirmaci)`)},
}

var usualLead = lazy.Regexp(`^(n.mero|num|no|[st]u|datos)\b`)

func nouns(pattern string) *lazy.Pattern { return lazy.Regexp(`\b(?:` + pattern + `)`) }

const (
	// maxLabelWords is the length of "Fecha de abono en la cuenta beneficiaria", and a little more.
	maxLabelWords = 9
	// maxLeadingWords is how many words may come before a label's noun, as "Tu" and "Número de" do.
	maxLeadingWords = 2
	// closingWords is how much of a sentence describes the figure that follows it.
	closingWords = 5
)

// roleOf returns the role that a label's first noun gives, and the number of words before that noun.
func roleOf(wording string) (found role, leadingWords int) {
	first := len(wording)
	for _, entry := range vocabulary {
		if at := entry.nouns.FindStringIndex(wording); at != nil && at[0] < first {
			found, first = entry.role, at[0]
		}
	}
	if found != freeTextRole && strings.Contains(wording, "rastreo") {
		found = keyRole // As in "Referencia / Clave de rastreo".
	}
	return found, len(strings.Fields(wording[:first]))
}

func (c *cell) classifyLabels() {
	for i, p := range c.pieces {
		isAfterColon := i > 0 && c.pieces[i-1].hasColon()
		isLast := i == len(c.pieces)-1
		if p.kind == phrase && (!isAfterColon || !isLast || p.hasColon()) {
			p.classify(!isLast || c.runsOn())
		}
	}
}

// unlabelKindsOfAccount takes "CLABE" for a value where it stands beside a label such as "Tipo de cuenta:".
func (p *page) unlabelKindsOfAccount() {
	for _, c := range p.cells {
		if !c.isOnePhrase() || !strings.HasPrefix(c.lower, "tipo") {
			continue
		}
		if next := p.cellAfter(c); next != nil && next.isOnePhrase() && next.pieces[0].isKindOfAccount() {
			next.pieces[0].role = noRole
		}
	}
}

func (p *piece) isKindOfAccount() bool {
	return p.role == accountRole && p.side == neither && !p.hasColon()
}

// runsOn reports whether the cell is a line of a paragraph whose next line starts with a figure.
func (c *cell) runsOn() bool {
	next := c.below
	if next == nil || len(c.words) <= closingWords || len(next.pieces) == 0 || next.pieces[0].kind == phrase {
		return false
	}
	isSentence := len(next.pieces) > 1 || strings.HasSuffix(next.text, ".")
	return isSentence && !strings.HasSuffix(c.text, ".") && math.Abs(next.box.Left-c.box.Left) < c.box.Height()
}

// classify gives a phrase its role and side, if it is a label.
func (p *piece) classify(hasValueAfter bool) {
	words := strings.Fields(p.lower() + " " + p.wording)
	hasColon := strings.HasSuffix(words[len(words)-1], ":")
	introduces := hasColon || hasValueAfter
	if len(words) > maxLabelWords {
		if !introduces {
			return
		}
		words = words[len(words)-closingWords:]
	}
	p.wording = strings.TrimRight(strings.Join(words, " "), ": ")
	found, leadingWords := roleOf(p.wording)
	if leadingWords > maxLeadingWords && !introduces {
		found = noRole
	}
	named := sideNamed(p.wording, hasColon || len(p.cell.pieces) == 1)
	switch {
	case found == noRole && named != neither && (introduces || len(words) <= closingWords):
		found = partyRole
	case found == noRole && hasColon:
		found = otherRole
	case (found == bankRole || found == accountRole) && named == neither && !hasColon && len(banksIn(p.lower())) > 0:
		found = noRole // It is a value, such as "Banco Azteca" or "Cuenta BANORTE".
	}
	p.role = found
	p.isOblique = leadingWords > 0 && !introduces && named == neither && !usualLead.MatchString(p.wording)
	if slices.Contains([]role{accountRole, bankRole, nameRole, partyRole}, found) && named != neither {
		p.side, p.tie = named, ownLabel
	}
}
