package parse

import (
	"strings"
	"unicode"

	"github.com/unavez/unavez/internal/value/lazy"
	"github.com/unavez/unavez/internal/value/spei"
)

// interpretParts joins the words of a key. Its score is above 0 if it has a known shape.
func interpretParts(parts []string, isExact bool) foundKey {
	if n := len(parts); n > 1 && len(parts[n-1]) == 1 && !isExact {
		// A lone last character is either the end of a wrapped key or an icon.
		with, without := interpretKey(strings.Join(parts, ""), false), interpretParts(parts[:n-1], false)
		if without.score > 0 && with.score == 0 {
			return without
		}
		with.doubtful = with.doubtful || with.score == 0 || without.score > 0
		return with
	}
	for n := len(parts); n > 0; n-- {
		if key := interpretKey(strings.Join(parts[:n], ""), isExact); key.score > 0 {
			return key
		}
	}
	n := len(parts)
	for n > 1 && len(strings.Join(parts[:n], "")) > spei.MaxKeyLength {
		n--
	}
	key := interpretKey(strings.Join(parts[:n], ""), isExact)
	key.doubtful = key.doubtful || n < len(parts) && !isExact
	return key
}

// lacksLastLetter reports whether some digits are no account, and would be a key of a known shape with an I after them.
func lacksLastLetter(text string) bool {
	if len(text) < clabeDigits || digitsOf(text) != text || accountIn(text) != "" {
		return false
	}
	_, fitsWithout := spei.SenderOfKey(text)
	_, fitsWith := spei.SenderOfKey(text + "I")
	return fitsWith && !fitsWithout
}

// appMark is Santander's mark for its app.
const appMark = "BMOV"

var (
	misreadAppMark = lazy.Regexp(`BM[O0]{1,2}V`)
	wellFormedKey  = lazy.Regexp(`^[0-9A-Za-z][0-9A-Za-z/_.-]*$`)
)

// interpretKey mends a text to the shape that fits it, and says whether it can be trusted. A PDF's text is not mended.
func interpretKey(text string, isExact bool) foundKey {
	if strings.Contains(text, "..") {
		return foundKey{cropped: true}
	}
	text = strings.Trim(text, ".,;-|")
	budget := 0
	if !isExact {
		text, budget = misreadAppMark.ReplaceAllString(text, appMark), spei.OCRMendBudget
	}
	if fit, ok := spei.MendKey(text, budget); ok {
		key := foundKey{finding: finding{value: fit.Key}, bank: fit.Bank, cropped: fit.Missing >= minCropped}
		key.isFull = !fit.MayGoOn
		if fit.Missing == 0 {
			key.score = shapedKeyScore
		}
		if !isExact && strings.TrimSpace(fit.Open) != "" {
			key.value = mendZeros(key.value)
		}
		if digitsOf(text) == text && fit.Key != text {
			key.allDigits = text
		}
		key.doubtful = fit.Missing > 0 || !isExact && hasLookalikes(fit.Open)
		return key
	}
	const fewestUsual = 7 // A shorter one is likelier to be a scrap of a key.
	key := foundKey{finding: finding{value: text}}
	if !isExact {
		key.value, key.doubtful = mendZeros(text), hasLookalikes(text) || len(text) < fewestUsual
	}
	if !wellFormedKey.MatchString(key.value) || len(key.value) > spei.MaxKeyLength {
		key.value = strings.NewReplacer("@", "0", "$", "S", "!", "I", "|", "I", "?", "").Replace(key.value)
		key.value, key.doubtful = key.value[:min(len(key.value), spei.MaxKeyLength)], true
	}
	return key
}

var (
	zeroRun      = lazy.Regexp(`[0-9][0-9Oo@]*[0-9]|[Oo@]+00`)
	mostlyDigits = lazy.Regexp(`[0-9]{6}`)
	// lookalikeAtSeam is an O or an I, a 0 or a 1 that stands where a letter might, or any letter after a digit.
	lookalikeAtSeam = lazy.Regexp(`[OI]|[A-Z](0$|0[^0])|[A-Z]1$|\d[A-Z]`)
)

// mendZeros takes an O between digits for a zero, in a key that is evidently made of numbers.
func mendZeros(key string) string {
	if !mostlyDigits.MatchString(key) {
		return key
	}
	return zeroRun.ReplaceAllStringFunc(key, asZeros.Replace)
}

// hasLookalikes reports whether an engine could misread the text in the same way however often it looked: in a run of
// random characters, nothing tells O from 0, l from I, or S from 5.
func hasLookalikes(text string) bool {
	text = strings.Replace(text, appMark, "", 1)
	return strings.ContainsFunc(text, unicode.IsLower) || lookalikeAtSeam.MatchString(text)
}
