package parse

import (
	"slices"
	"strings"

	"github.com/unavez/unavez/internal/value/lazy"
	"github.com/unavez/unavez/internal/value/spei"
)

const (
	clabeDigits  = 18
	cardDigits   = 16
	phoneDigits  = 10
	endingDigits = 4
)

var (
	groupedDigits = lazy.Regexp(`\d+(?:[ -]\d+)*`)
	digitGroup    = lazy.Regexp(`\d+`)
	// maskedText is last digits after a mask or after words that stand for one, with any first digits that are shown.
	maskedText = lazy.Regexp(`(?:\b\d{3,8} ?)?(?:(?:\* ?)+|x{2,}[x -]*|\.{2,} ?)[-.]?\d{3,7}` +
		`|\b(?:termina(?:ci.n|da|do)?|term\.|ending)(?: en| in)?:? ?\d{3,4}`)
	// bareEnding is last digits set off by dashes after a kind of account, as in "CLABE-011-TIENDA DOS".
	bareEnding  = lazy.Regexp(`\b(?:clabe|cuenta|cta|tarjeta|cheques|d.bito|tdd) ?- ?(\d{3,4})\b`)
	lastDigits  = lazy.Regexp(`\d+$`)
	firstDigits = lazy.Regexp(`^\d{3}`)
	phoneWords  = lazy.Regexp(`celular`)
)

// accountIn returns the CLABE or card that some digits are, or "". Banks pad either with zeros to a field's width.
func accountIn(text string) string {
	const widestField = 20
	digits := digitsOf(text)
	if len(digits) > widestField || certificateOrTaxID.MatchString(digits) {
		return ""
	}
	for _, length := range []int{clabeDigits, cardDigits} {
		padding := len(digits) - length
		if padding < 0 || strings.Trim(digits[:padding], "0") != "" {
			continue
		}
		account, err := spei.ParseAccount(digits[padding:])
		if err != nil {
			continue
		}
		isCard := length == cardDigits && '2' <= account[0] && account[0] <= '5'
		mayBeNewBank := length == clabeDigits && !strings.HasPrefix(digits, "00")
		if bankOfAccount(account) != "" || isCard || mayBeNewBank {
			return account
		}
	}
	return ""
}

// findAccounts returns where a text holds a CLABE or a card, in one group of digits or several.
func findAccounts(text string) (spans [][]int) {
	const maxGroups = 6
	for _, run := range groupedDigits.FindAllStringIndex(text, -1) {
		groups := digitGroup.FindAllStringIndex(text[run[0]:run[1]], -1)
		for first := 0; first < len(groups); first++ {
			for last := min(first+maxGroups, len(groups)) - 1; last >= first; last-- {
				from, to := run[0]+groups[first][0], run[0]+groups[last][1]
				isInWord := from > 0 && isAlphanumeric(rune(text[from-1])) ||
					to < len(text) && isAlphanumeric(rune(text[to]))
				isPartOfRun := first != last && (first > 0 || last < len(groups)-1)
				if !isInWord && !isPartOfRun && accountIn(text[from:to]) != "" {
					spans, first = append(spans, []int{from, to}), last
					break
				}
			}
		}
	}
	return spans
}

func completesCLABE(line, next string) bool {
	const fewest = 8
	start, end := lastDigits.FindString(line), digitGroup.FindString(next)
	if len(start) < fewest || !strings.HasPrefix(next, end) || len(start+end) < clabeDigits || end == "" {
		return false
	}
	return bankOfAccount(accountIn(start+end)) != ""
}

func findMasked(text string) [][]int {
	spans := findStandingAlone(maskedText, text)
	if len(spans) == 0 { // A mask may touch the word before it, as in "CLABE**1234".
		spans = slices.DeleteFunc(maskedText.FindAllStringIndex(text, -1), func(at []int) bool {
			return text[at[0]] != '*' || codeAfter.MatchString(text[at[1]:])
		})
	}
	if at := bareEnding.FindStringSubmatchIndex(text); at != nil && len(spans) == 0 {
		return [][]int{at[2:4]}
	}
	return spans
}

func mayBeAccount(p *piece) bool {
	const fewest = 3
	isNumber := p.kind == code && len(digitsOf(p.text())) >= max(fewest, len(p.text())-2)
	return p.kind == accountFigure || p.kind == maskedFigure || isNumber
}

func bankOfAccount(account string) string {
	bank, _ := spei.BankOfCLABE(account)
	return bank.Code
}

// foundAccount is an account on the page: whole, or only its last digits.
type foundAccount struct {
	finding
	isWhole bool
	// bank is the code that its first digits give, or "".
	bank string
	at   *piece
}

// accounts returns every figure that is an account. One that cannot be looked up, such as the payer's own account
// number, has no value.
func (p *page) accounts() (accounts []foundAccount) {
	mayLabel := []role{accountRole, partyRole, noRole, nameRole, bankRole}
	for _, part := range p.pieces {
		if part.isKey || !mayBeAccount(part) || !slices.Contains(mayLabel, part.labelRole()) {
			continue
		}
		if account, ok := accountAt(part); ok {
			accounts = append(accounts, account)
		}
	}
	return accounts
}

func accountAt(part *piece) (account foundAccount, ok bool) {
	text, allDigits := part.lower(), digitsOf(valueText(part))
	shown := lastDigits.FindString(text)
	ending, mayBeYear := shown[max(0, len(shown)-endingDigits):], strings.HasPrefix(shown, "202")
	isAnnounced := part.labelRole() == accountRole || part.labelRole() == partyRole
	account = foundAccount{finding: findingAt(part, "", 0), at: part}
	switch {
	case part.kind == accountFigure:
		account.value, account.isWhole = accountIn(text), true
		account.bank = bankOfAccount(account.value)
		return account, account.bank != "" || isAnnounced
	case part.kind == maskedFigure:
		account.value = ending
		if len(text) == clabeDigits && firstDigits.MatchString(text) {
			account.bank = bankOfAccount(text[:3] + strings.Repeat("0", clabeDigits-3))
		}
		// What an engine reads after a mask may be a year, or hold the last of the mask as a digit.
		account.doubtful = !part.isExact() && (shown != ending || mayBeYear)
		return account, true
	case len(allDigits) == phoneDigits && phoneWords.MatchString(part.labelWording()):
		account.value, account.isWhole = allDigits, true
		account.doubtful = strings.Contains(part.labelWording(), "cuenta")
		return account, true
	case mayBeYear, allDigits != digitsOf(text):
		return foundAccount{}, false
	case len(shown) >= endingDigits-1 && len(shown) <= endingDigits+1:
		// An engine drops a mask's bullet, or reads it as a letter or a digit.
		account.value, account.doubtful = ending, true
		return account, isAnnounced || part.tie >= heading
	}
	return account, isAnnounced
}

// The weight of the evidence that an account is the destination. Evidence that it is the origin counts against.
const (
	// agreementScore is for a bank that agrees with the rest of the page, and for the other account being the origin.
	agreementScore   = 3.0
	leastForEnding   = 2.5
	sureAccountScore = 4.0
	sureEndingScore  = 5.0
)

var tieScores = map[tie]float64{earlierRow: 1, heading: 3.5, ownLabel: 8}

// destination returns the account that was paid, and adds to the tally what both accounts say of the banks.
func (p *page) destination(banks *tally) foundAccount {
	accounts := p.accounts()
	untieSecondOrigin(accounts)
	for i, account := range accounts {
		const forOrder = 0.01 // With nothing else to go by, the origin is printed first.
		accounts[i].score = account.ownScore(banks) + forOrder*float64(i)
	}
	var findings []finding
	for i, account := range accounts {
		if account.score >= 0 && account.hasOriginAmong(accounts) {
			accounts[i].score += agreementScore
		}
		if account.value != "" && (account.isWhole || accounts[i].score >= leastForEnding) {
			findings = append(findings, accounts[i].finding)
		}
	}
	// An ending is no rival to the account that it is the end of.
	findings = slices.DeleteFunc(findings, func(f finding) bool {
		return slices.ContainsFunc(accounts, func(whole foundAccount) bool {
			return whole.isWhole && whole.score > 0 && whole.value != f.value && strings.HasSuffix(whole.value, f.value)
		})
	})
	chosen := foundAccount{finding: best(findings)}
	for _, account := range accounts {
		if chosen.value != "" && account.value == chosen.value && account.score == chosen.score {
			chosen.isWhole, chosen.bank, chosen.at = account.isWhole, account.bank, account.at
		}
	}
	// An account that only follows the payee's block may be the payer's own, unless that is shown apart.
	mayBePayers := chosen.bank != "" && chosen.at.tie < ownLabel && banks.isUnlikelyReceiver(chosen.bank) &&
		!chosen.hasOriginAmong(accounts)
	chosen.doubtful = chosen.doubtful || chosen.score < sureAccountScore || mayBePayers ||
		!chosen.isWhole && chosen.score < sureEndingScore
	banks.addAccounts(chosen, accounts)
	return chosen
}

// untieSecondOrigin takes an account off the origin's side if it only follows the origin's own, and no account is on
// the other side. Its label is then one that the vocabulary lacks.
func untieSecondOrigin(accounts []foundAccount) {
	if len(accounts) != 2 || accounts[0].is(accounts[1]) {
		return
	}
	first, second := accounts[0].at, accounts[1].at
	areAtTwoBanks := accounts[0].bank != "" && accounts[1].bank != "" && accounts[0].bank != accounts[1].bank
	mayBeSame := second.labelRole() == accountRole && !areAtTwoBanks // An account's number, and then its CLABE.
	if first.side == origin && second.side == origin && second.tie < ownLabel && !mayBeSame {
		second.side, second.tie = neither, untied
	}
}

func (a foundAccount) isOrigin() bool { return a.score < -tieScores[earlierRow] }

func (a foundAccount) hasOriginAmong(accounts []foundAccount) bool {
	return slices.ContainsFunc(accounts, func(other foundAccount) bool { return other.isOrigin() && !other.is(a) })
}

func (a foundAccount) is(other foundAccount) bool {
	return a.value != "" && other.value != "" &&
		(strings.HasSuffix(a.value, other.value) || strings.HasSuffix(other.value, a.value))
}

// ownScore weighs an account's side, and whether its bank is one that the page names for either.
func (a foundAccount) ownScore(banks *tally) float64 {
	const forBeingShown = 1
	score := tieScores[a.at.tie]
	if a.at.side == origin {
		score = -score
	}
	sender := banks.sureSender()
	switch {
	case a.bank == "":
	case a.bank == sender && score >= tieScores[heading]: // It may be a payment within one bank.
		score -= agreementScore
	case a.bank == sender:
		score -= 2 * agreementScore
	case sender != "" || banks.receivers[a.bank] >= bareBankScore:
		score += agreementScore
	}
	if a.at.kind == maskedFigure && a.at.side != origin && strings.Contains(a.at.labelWording(), "clabe") {
		score += agreementScore / 2 // A bank shows its own customer's account by its number or its name.
	}
	if a.doubtful {
		score -= closeScore
	}
	return score + forBeingShown
}
