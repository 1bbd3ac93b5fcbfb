package parse

import (
	"maps"
	"slices"
)

// tally is the evidence for each bank, by its code, as the sender and as the receiver.
type tally struct {
	senders, receivers map[string]float64
	// coded holds the banks that a CLABE, a key or a signed text gives as the sender, rather than a name.
	coded map[string]bool
	// hasKey says that the payment went through SPEI, and so between two banks.
	hasKey bool
}

func (t *tally) addKey(key foundKey) {
	if key.isExact() && key.score >= labelledKeyScore+shapedKeyScore {
		t.senders[key.bank] += certainKeyBankScore
	} else {
		t.senders[key.bank] += keyBankScore
	}
	t.hasKey, t.coded[key.bank] = key.value != "", true
}

// addAccounts counts the destination's CLABE for the receiver, and one other CLABE for the sender.
func (t *tally) addAccounts(paid foundAccount, accounts []foundAccount) {
	if paid.doubtful {
		t.receivers[paid.bank] += blockBankScore
	} else {
		t.receivers[paid.bank] += paidCLABEScore
	}
	ordering := map[string]float64{}
	for _, account := range accounts {
		switch {
		case account.is(paid) || account.at.side == destination && account.score > 0:
		case account.at.tie < ownLabel && paid.value == "" && !t.namesReceiverBesides(account.bank):
			ordering[account.bank] = max(ordering[account.bank], unlikelyScore) // The payer's block may have ended.
		case account.at.side == origin && account.isOrigin():
			ordering[account.bank] = clabeBankScore
		case paid.doubtful || paid.value == "": // The two may be the other way round.
			ordering[account.bank] = max(ordering[account.bank], unlikelyScore)
		default:
			ordering[account.bank] = max(ordering[account.bank], blockBankScore)
		}
	}
	for code, score := range ordering {
		t.senders[code] += score
		t.coded[code] = t.coded[code] || score > unlikelyScore
	}
	if paid.at != nil { // A bank named beside the destination is the receiver.
		for _, part := range paid.at.cell.pieces {
			for _, code := range part.banks() {
				t.receivers[code] += bareBankScore
			}
		}
	}
}

func (t *tally) namesReceiverBesides(bank string) bool {
	for code, score := range t.receivers {
		if code != bank && code != "" && score >= bareBankScore {
			return true
		}
	}
	return false
}

// isUnlikelyReceiver reports whether a page names a bank as the one that the payment left, or only another as paid.
func (t *tally) isUnlikelyReceiver(bank string) bool {
	return t.hasKey && t.senders[bank] >= labelledBankScore ||
		t.receivers[bank] < bareBankScore && t.namesReceiverBesides(bank)
}

func (t *tally) likeliestSender() string {
	sender, _ := t.choose()
	return sender.value
}

// sureSender returns the sender if a key's shape or a label names it, or else "".
func (t *tally) sureSender() string {
	if sender, _ := t.choose(); sender.score >= keyBankScore && !sender.doubtful {
		return sender.value
	}
	return ""
}

// choose returns the pair of banks with the most evidence. One bank is on both sides only if each is sure.
func (t *tally) choose() (sender, receiver finding) {
	type pair struct {
		sender, receiver string
		score            float64
	}
	candidates := func(scores map[string]float64) []string {
		isUnnamed := func(code string) bool { return code == "" || scores[code] == 0 }
		return append(slices.DeleteFunc(slices.Sorted(maps.Keys(scores)), isUnnamed), "")
	}
	weight := func(scores map[string]float64, code string) float64 {
		if code == "" {
			return 0
		}
		return scores[code]
	}
	leastForBoth := issuerScore
	if t.hasKey {
		leastForBoth = labelledBankScore
	}
	var pairs []pair
	var top pair
	for _, from := range candidates(t.senders) {
		for _, to := range candidates(t.receivers) {
			asSender, asReceiver := weight(t.senders, from), weight(t.receivers, to)
			if from == to && (asSender < leastForBoth || asReceiver < labelledBankScore) {
				continue
			}
			pairs = append(pairs, pair{from, to, asSender + asReceiver})
			if asSender+asReceiver > top.score {
				top = pairs[len(pairs)-1]
			}
		}
	}
	sender = finding{value: top.sender, score: weight(t.senders, top.sender)}
	receiver = finding{value: top.receiver, score: weight(t.receivers, top.receiver)}
	for _, other := range pairs {
		if top.score-other.score <= closeScore {
			sender.doubtful = sender.doubtful || other.sender != top.sender
			receiver.doubtful = receiver.doubtful || other.receiver != top.receiver
		}
	}
	sender.doubtful = sender.doubtful || t.isWeakSender(sender, receiver) || t.namesThirdBank(sender, receiver)
	// A key shows that the payment left its bank, so only the paid account can say otherwise.
	receiver.doubtful = receiver.doubtful || receiver.score < bareBankScore ||
		t.hasKey && top.sender == top.receiver && receiver.score < paidCLABEScore
	return sender, receiver
}

func (t *tally) isWeakSender(sender, receiver finding) bool {
	if sender.value == receiver.value {
		return sender.score < keyBankScore
	}
	// A name with no label may be the receiver's, unless the receiver is known to be another bank. So may the
	// letterhead of a notice that a payment has arrived, which has a key.
	isThin := sender.score < issuerScore || t.hasKey && sender.score <= blockBankScore
	mayBeReversed := receiver.value != "" && receiver.score < labelledBankScore &&
		t.senders[receiver.value] >= max(sender.score, labelledBankScore)
	return sender.score < anywhereScore || isThin && receiver.score < bareBankScore || mayBeReversed
}

// namesThirdBank reports whether a sender that is only named has a rival. Its label may be that of a card that funded
// the payment, and the other bank the issuer.
func (t *tally) namesThirdBank(sender, receiver finding) bool {
	for code, score := range t.senders {
		isRival := score >= anywhereScore || score >= unlikelyScore && sender.score <= legalNameScore
		if isRival && code != "" && code != sender.value && code != receiver.value {
			return !t.coded[sender.value]
		}
	}
	return false
}
