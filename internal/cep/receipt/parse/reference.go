package parse

import "github.com/unavez/unavez/internal/value/lazy"

var (
	referenceText   = lazy.Regexp(`^\d{1,7}$`)
	numericWords    = lazy.Regexp(`num|\bno\b|\bn\W`)
	anotherRefWords = lazy.Regexp(`super|m.vil|movimiento|intern|canal|sistema|cliente|\bbancaria|\bcie\b`)
)

// numericReference prefers a label that calls the reference a number. Banks give their own numbers that name too.
func (p *page) numericReference() finding {
	const plain, numeric = 2.0, 4.0
	var candidates []finding
	for _, part := range p.pieces {
		wording := part.labelWording()
		if part.labelRole() != referenceRole || part.isKey || part.kind != code ||
			!referenceText.MatchString(part.text()) || anotherRefWords.MatchString(wording) {
			continue
		}
		found := findingAt(part, part.text(), plain)
		if numericWords.MatchString(wording) {
			found.score = numeric
		}
		// After other words it may be part of a concept, as in "Renta julio 2026".
		found.doubtful = part.label.cell != part.cell && valueOf(part)[0].kind == phrase
		candidates = append(candidates, found)
	}
	return best(candidates)
}
