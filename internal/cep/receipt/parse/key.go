package parse

import (
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/value/lazy"
)

// Banxico codes of the banks whose receipts need rules of their own.
const (
	banCoppel   = "40137"
	klar        = "90661"
	mercadoPago = "90722"
)

// The weight of each kind of evidence for a key.
const (
	labelledKeyScore = 4.0
	shapedKeyScore   = 6.0
	// strayKeyScore is for a long code with no label, on a page that should have a key and shows no other.
	strayKeyScore = 2.0
)

const (
	minKeyLength = 4
	// minStrayLength is the least that a key with no label, or the first line of one that wraps, is taken to have.
	minStrayLength = 10
	maxKeyLines    = 4
	maxKeyWords    = 6
	// minCropped is how many characters a key must lack to be called cropped. Fewer may be a misreading, or a shape
	// that has changed.
	minCropped = 3
)

// foundKey is a tracking key, and the bank that its shape points to.
type foundKey struct {
	finding
	bank    string
	cropped bool
	// isFull says that its shape has room for no more, and isUnread that an image labels a key but none was read.
	isFull, isUnread bool
	// allDigits is the key as it was read, if it fits its shape only by taking a digit for a letter.
	allDigits string
	pieces    []*piece
	// ownLabel is its label, if that is Banxico's name for a key and stands firmly to it.
	ownLabel *piece
}

// mayBeKey reports whether a piece is a code, or is part of one, as a date may be.
func mayBeKey(p *piece) bool {
	switch p.kind {
	case phrase, freeText:
		return false
	case code:
		return len(p.text()) >= minKeyLength
	case accountFigure:
		return bankOfAccount(accountIn(p.text())) == ""
	default:
		words := p.words()
		return len(words) == 1 && len(words[0].Text) >= len(p.text())+minKeyLength
	}
}

// trackingKey weighs every code on the page: by its label, by its shape, or by where its bank is known to put it.
func (p *page) trackingKey(sender string) foundKey {
	var keys []foundKey
	var findings []finding
	for _, part := range p.pieces {
		if part.kind != code && part.kind != accountFigure && !mayBeKey(part) {
			continue
		}
		if key := p.keyAt(part, sender); key.score > 0 {
			keys, findings = append(keys, key), append(findings, key.finding)
		}
	}
	chosen := best(findings)
	i := slices.IndexFunc(keys, func(key foundKey) bool { return key.score == chosen.score })
	if i < 0 {
		return p.absentKey()
	}
	key := keys[i]
	key.finding = chosen
	// A second key of the same bank, or under a label of its own, means that the page speaks of several payments.
	key.doubtful = key.doubtful || slices.ContainsFunc(keys, func(other foundKey) bool {
		isAlike := key.bank != "" && other.bank == key.bank && len(other.value) == len(key.value)
		isLabelledApart := other.ownLabel != nil && other.ownLabel != key.ownLabel
		return other.value != key.value && (isAlike || isLabelledApart)
	})
	for _, part := range key.pieces {
		part.isKey = true
	}
	if key.allDigits != "" && key.bank != sender {
		key.doubtful = true
		if sender != "" {
			key.value, key.bank = key.allDigits, ""
		}
	}
	if key.cropped {
		key.value = ""
	}
	return key
}

var (
	voucherLabel = lazy.Regexp(`comprobante|(n.mero|no|n)\W* ?de operaci`)
	speiWords    = lazy.Regexp(`\b(spei|cep|banxico)\b`)
	// ownName is Banxico's name for the key. A bank may print a "Número de seguimiento" of its own as well.
	ownName = lazy.Regexp(`(clave|cve).*rast`)
	// certificateOrTaxID is the codes of a CEP that are not its key.
	certificateOrTaxID = lazy.Regexp(`^0000100000\d{10}$|^[A-Z]{3,4}\d{6}(\w{3}|\w{8})$`)
)

func (p *page) keyAt(part *piece, sender string) foundKey {
	text, isExact := part.text(), part.isExact()
	switch {
	case part.labelRole() == keyRole:
		isFirst := !slices.ContainsFunc(part.cell.pieces, func(other *piece) bool {
			return other.from < part.from && other.label == part.label && hasDigit(other.text())
		})
		// In "Folio / Clave de rastreo: 12 / 34", either may be the key.
		if !isFirst && !strings.HasSuffix(part.cell.text[:part.from], " / ") {
			return foundKey{}
		}
		key := p.readWhole(part)
		key.score += labelledKeyScore + part.closeness/inlineScore
		if ownName.MatchString(part.labelWording()) {
			key.score += closeScore / 2
			if part.closeness >= firmScore {
				key.ownLabel = part.label
			}
		}
		key.doubtful = key.doubtful || key.bank == "" && part.closeness < firmScore
		if len(key.value) < minKeyLength && !key.cropped {
			return foundKey{}
		}
		return key
	case sender == klar && strings.HasPrefix(part.labelWording(), "folio") && part == valueOf(part)[0]:
		key := p.readKey(p.keyLines(part))
		key.score, key.bank = labelledKeyScore, klar
		return key
	case sender == mercadoPago && voucherLabel.MatchString(part.labelWording()) && digitsOf(text) == text:
		key := interpretKey("CPO"+text, isExact)
		key.lines, key.pieces, key.score = [][]word{part.words()}, []*piece{part}, labelledKeyScore
		return key
	case len(text) < minStrayLength:
		return foundKey{}
	}
	key := p.readWhole(part)
	isDigits, isCEP := digitsOf(text) == text, p.signed.date != ""
	// A CEP may have its labels in a picture.
	isUnlabelled := part.label == nil || isCEP && part.labelRole() == noRole
	switch {
	case key.score > 0 && (!isDigits || part.labelRole() != accountRole):
		return key
	case key.cropped || part.kind != code || certificateOrTaxID.MatchString(text):
	case isUnlabelled && (!isDigits || isCEP) && len(part.cell.pieces) == 1 && p.lacksKey(),
		speiWords.MatchString(part.labelWording()):
		key.score, key.doubtful = strayKeyScore, true
		return key
	}
	return foundKey{}
}

// lacksKey reports whether the page is a CEP, has a key's label with no value, or has no reference to go by instead.
func (p *page) lacksKey() bool {
	return p.signed.date != "" || p.hasEmptyLabel(keyRole) || p.numericReference().value == ""
}

var notApplicable = lazy.Regexp(`^(n/?[ad]|no (aplica|disponible)|pendiente|en proceso)$`)

// absentKey says why no key was found, if an image has a label for one: it ends at the label, or the key is illegible.
func (p *page) absentKey() foundKey {
	for _, label := range p.pieces {
		declines := func(v *piece) bool { return v.label == label && notApplicable.MatchString(v.lower()) }
		if label.role == keyRole && !label.isExact() && !slices.ContainsFunc(p.pieces, declines) {
			isLast := label == p.pieces[len(p.pieces)-1]
			return foundKey{cropped: isLast, isUnread: !isLast}
		}
	}
	return foundKey{}
}
