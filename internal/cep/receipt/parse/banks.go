package parse

import (
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/value/lazy"
	"github.com/unavez/unavez/internal/value/spei"
)

// The weight of each kind of evidence for a bank.
const (
	signedBankScore = 12.0
	// paidCLABEScore outweighs any wording: the bank of the account that was paid is the receiver.
	paidCLABEScore    = 20.0
	clabeBankScore    = 9.0
	labelledBankScore = 8.0
	keyBankScore      = 6.0
	// certainKeyBankScore is for a labelled key in a PDF's text. It just outweighs a name, since a brand may send
	// through another bank, as Hey did through Banregio.
	certainKeyBankScore = 8.5
	blockBankScore      = 3.5
	// issuerScore is for the name in a letterhead or a legal footer, and for a product's name.
	issuerScore = 3.0
	// legalNameScore is for a bank's full legal name, which an advertisement at the top of a page lacks.
	legalNameScore = 3.2
	// bareBankScore is for the label "Banco" alone. On the payer's own receipt it nearly always means the other bank.
	bareBankScore = 2.5
	anywhereScore = 2.0
	unlikelyScore = 1.0
	// namesakeScore is for a person, a company or a place that has a bank's name.
	namesakeScore = 0.9
)

// products are the names of accounts and apps that tell whose receipt it is, and the marks in keys that do so even if
// their shape changes.
var products = []struct {
	names *lazy.Pattern
	bank  string
}{
	{lazy.Regexp(`guardadito|bancoazteca`), "40127"},
	{lazy.Regexp(`s.per ?(m.vil|net|n.mina|cuenta)|superl.nea`), "40014"},
	{lazy.Regexp(`bancanet|citibanamex|\bmicuenta\b|cuenta (perfiles|priority)`), "40002"},
	{lazy.Regexp(`net ?cash|libret.n|^(mban|bnet)\d{8}`), "40012"},
	{lazy.Regexp(`enlace (personal|negocios|global|digital)|banortel`), "40072"},
	{lazy.Regexp(`hsbcnet`), "40021"},
	{lazy.Regexp(`scotia ?(web|en l.nea|m.vil)`), "40044"},
	{lazy.Regexp(`baj.onet|\bbb\.com\.mx`), "40030"},
	{lazy.Regexp(`afirme ?net`), "40062"},
	{lazy.Regexp(`banjenet|banco nacional del ej`), "37019"},
	{lazy.Regexp(`dinero .*en mercado pago`), mercadoPago},
	{lazy.Regexp(`inbured|^036inbu`), "40036"},
	{lazy.Regexp(`cuenta efectiva|transbpi`), banCoppel},
	{lazy.Regexp(`^spin-?20\d{6}`), "90728"},
	{lazy.Regexp(`unalanapay`), "90653"},
}

var (
	nameWord = lazy.Regexp(`[a-z0-9+]+`)
	// everydayName is a participant's name that is also a common word, or that every receipt may mention.
	everydayName = lazy.Regexp(`^(transfer|value|base|libertad|donde|bienestar|inmobiliario|volkswagen` +
		`|cuenca|clip|s3|bim|trf|cls|fira|shf|coppel|indeval|banxico` +
		`|(banco )?de mexico|banco regional|mexico)( mexico| banco)?$`)
	companyEnd = lazy.Regexp(`\b(de c\.? ?v|de r\.? ?l|s\.?c|a\.?c)\b`)
	// appWords mark a product as an app or a portal, which unlike an account cannot be the payee's.
	appWords   = lazy.Regexp(`m.vil\b|net\b|web\b`)
	webAddress = lazy.Regexp(`www\.|\.com\b|\.mx\b`)
	legalName  = lazy.Regexp(`banca m.ltiple|grupo financiero`)
	legalWords = lazy.Regexp(legalName.String() + `|derechos reservados|gracias por|` + webAddress.String())
	payerWords = lazy.Regexp(`ordenante|remitente|pagador`)
	// beforeBank is what may come before a bank's name without making it a person's or a company's.
	beforeBank = lazy.Regexp(`^\W*(banc|bco|cuenta|cta|clabe|tarjeta|d.bito|tdd|cheques|n.mina|ahorro|spei|app)`)
)

// banksIn returns the codes of the banks that a lower-case text names. An everyday word counts only as all of the text.
func banksIn(text string) (codes []string) {
	const maxNameWords = 5
	words := nameWord.FindAllString(text, -1)
	for from := 0; from < len(words); from++ {
		for n := min(maxNameWords, len(words)-from); n > 0; n-- {
			name := strings.Join(words[from:from+n], " ")
			bank, ok := spei.FindBank(name)
			isInitial := n > 1 && len(words[from]) == 1
			if ok && digitsOf(name) != name && !isInitial && (n == len(words) || !everydayName.MatchString(name)) {
				codes, from = append(codes, bank.Code), from+n-1
				break
			}
		}
	}
	return codes
}

// namedBanks weighs every bank that the page names, by where it is named. Naming one twice adds nothing.
func (p *page) namedBanks() *tally {
	t := &tally{senders: map[string]float64{}, receivers: map[string]float64{}, coded: map[string]bool{}}
	branded := map[string]bool{}
	for _, part := range p.pieces {
		if part.kind == freeText || part.labelRole() == nameRole && part.label.side != neither {
			continue
		}
		for _, code := range part.banks() {
			asSender, asReceiver := p.weighName(part)
			t.senders[code], t.receivers[code] = max(t.senders[code], asSender), max(t.receivers[code], asReceiver)
		}
		isPayees := part.side == destination && part.tie >= heading && part.role == noRole &&
			part.labelRole() != keyRole && !appWords.MatchString(part.lower())
		for _, product := range products {
			if !isPayees && product.names.MatchString(part.lower()) {
				branded[product.bank] = true
			}
		}
	}
	for code := range branded {
		t.senders[code] += issuerScore
	}
	if p.signed.isExact {
		t.senders[p.signed.sender] += signedBankScore
		t.receivers[p.signed.receiver] += signedBankScore
		t.coded[p.signed.sender] = true
	}
	return t
}

func (p *piece) banks() []string {
	if p.kind == code && p.labelRole() == bankRole {
		if bank, ok := spei.FindBank(p.text()); ok && bank.Name != "" {
			return []string{bank.Code}
		}
	}
	if p.kind != phrase && !webAddress.MatchString(p.lower()) {
		return nil
	}
	codes := banksIn(p.lower())
	if everydayName.MatchString(p.lower()) && p.labelRole() != bankRole && p.tie < heading {
		return nil
	}
	const banxico = "2001" // Every CEP, and many a footer, names it.
	return slices.DeleteFunc(codes, func(code string) bool { return code == banxico })
}

func (p *page) weighName(part *piece) (asSender, asReceiver float64) {
	const letterheadCells, shortCell = 4, 6
	isNamedAsBank := part.labelRole() == bankRole || part.role == bankRole
	// In "Beneficiario: Comercial Azteca" the name may be a company's.
	isPlain := isNamedAsBank || len(strings.Fields(part.lower())) <= 2 && !mayBeSurname(part)
	var score float64
	switch {
	case part.labelRole() == nameRole, !isNamedAsBank && (namesCompany(part) || namesPlace(part)):
		return namesakeScore, 0
	case part.tie == ownLabel && isPlain:
		score = labelledBankScore
	case part.tie == ownLabel && part.side == origin && part.labelRole() == partyRole && len(part.cell.pieces) == 1 &&
		!legalWords.MatchString(part.lower()):
		score = anywhereScore // It may be part of the payer's name.
	case part.tie == ownLabel:
		score = blockBankScore
	case legalName.MatchString(part.cell.lower) && !isNamedAsBank:
		return legalNameScore, 0
	case legalWords.MatchString(part.cell.lower) && !isNamedAsBank:
		return issuerScore, 0
	case part.tie == heading && len(part.cell.words) <= shortCell:
		score = blockBankScore
	case isNamedAsBank:
		return unlikelyScore, bareBankScore
	case part.side == neither && slices.Contains(p.cells[:min(letterheadCells, len(p.cells))], part.cell) &&
		!slices.ContainsFunc(part.cell.pieces, mayBeAccount) && !sentToWords.MatchString(part.cell.lower):
		return issuerScore, unlikelyScore / 2
	default:
		return anywhereScore, unlikelyScore
	}
	otherWay := 0.0
	if part.tie == heading { // The block may have ended.
		otherWay = unlikelyScore
	}
	if part.side == origin {
		return score, otherWay
	}
	return otherWay, score
}

// mayBeSurname reports whether a bank's name is the second word of a payer's, as in "Ordenante: Luis Santander".
func mayBeSurname(part *piece) bool {
	first, rest, _ := strings.Cut(part.lower(), " ")
	return part.labelRole() == partyRole && payerWords.MatchString(part.labelWording()) && len(part.cell.pieces) == 1 &&
		len(banksIn(rest)) > 0 && len(banksIn(first)) == 0 && !beforeBank.MatchString(first)
}

// namesCompany reports whether a piece is a payer's or a payee's name, such as "Aceros del Bajío SA de CV".
func namesCompany(part *piece) bool {
	words := strings.Fields(part.lower())
	startsWithBank := len(banksIn(words[0])) > 0 || strings.HasPrefix(words[0], "banc") ||
		legalWords.MatchString(part.lower())
	return companyEnd.MatchString(part.lower()) && (part.side != neither || !startsWithBank)
}

var (
	// placeName is a bank's name that streets, towns and people have too, and the word before it.
	placeName = lazy.Regexp(`(?:(\w+)\W+)?(?:\b(?:del|el) )?\b(?:azteca|baj.o|santander)\b`)
	// linkWord may come before the name of a bank. A single letter is what an engine makes of a logo.
	linkWord = lazy.Regexp(`^(\w|de|en|con|por|desde|para|hacia|enlace|linea|comprobante|notificaciones|clientes?)$`)
)

// namesPlace reports whether such a name follows a word or a label that does not speak of a bank or a payment, as in
// "Ciudad Azteca".
func namesPlace(part *piece) bool {
	found := placeName.FindStringSubmatch(part.lower())
	if found == nil || legalWords.MatchString(part.cell.lower) || len(banksIn(part.lower())) > 1 {
		return false
	}
	before := found[1]
	if before == "" {
		return part.labelRole() == otherRole
	}
	return !beforeBank.MatchString(before) && !paymentWord.MatchString(before) && !linkWord.MatchString(before)
}

// sentToWords comes before the receiver's name in a title, as in "SPEI enviado BANORTE".
var sentToWords = lazy.Regexp(`enviad[oa]|\ba\b|\bpara\b`)
