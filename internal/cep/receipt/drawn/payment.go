package drawn

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"

	"github.com/unavez/unavez/internal/value/spei"
)

// payment is an invented payment. Layouts print its fields and call its methods.
type payment struct {
	Key, Reference, Origin, Account, Receiver string
	Payer, Payee, Concept                     string
	// Amount has separators and Bare has none. Whole and Cents are the two parts of Amount.
	Amount, Bare, Whole, Cents string

	at     time.Time
	random *rand.Rand
}

func invent(set Set, seed, sender, keyPattern string) payment {
	hash := fnv.New64a()
	hash.Write([]byte(seed))
	random := rand.New(rand.NewPCG(hash.Sum64(), 0))
	p := payment{Payer: "EMPRESA UNO SA DE CV", Payee: "TIENDA DOS", random: random}
	p.Concept = []string{"Pago", "Factura 2291", "Pedido 10/2026", "Renta octubre"}[random.IntN(4)]

	firstDay, days := 1, 28
	if set == Tuning { // From the 13th on, a date can be read in one order only, so a test can ask for no doubt.
		firstDay, days = 13, 12
	}
	day := spei.Date(fmt.Sprintf("2026-%02d-%02d", 1+random.IntN(10), firstDay+random.IntN(days)))
	p.at = spei.InMexicoCity(day.At(7+random.IntN(11), random.IntN(60), random.IntN(60)))

	receivers := []string{"40012", "40072", "90646", "40014", "40002", "40044"}
	code := sender
	for code == sender {
		code = receivers[random.IntN(len(receivers))]
	}
	receiver, _ := spei.FindBank(code)
	p.Receiver, p.Account, p.Origin = receiver.Name, p.clabe(code), p.clabe(sender)

	pesos := 1 + random.IntN([]int{999, 9_999, 499_999}[random.IntN(3)])
	p.Whole, p.Cents = fmt.Sprint(pesos), []string{"00", "50", p.Digits(2)}[random.IntN(3)]
	if pesos >= 1000 {
		p.Whole = fmt.Sprintf("%d,%03d", pesos/1000, pesos%1000)
	}
	p.Amount, p.Bare = p.Whole+"."+p.Cents, fmt.Sprintf("%d.%s", pesos, p.Cents)
	p.Reference = fmt.Sprint(10_000 + random.IntN(9_990_000))
	p.Key = p.fill(keyPattern)
	return p
}

var keyPlaceholder = regexp.MustCompile(`[#@%]|\{[^}]*\}`)

// fill writes a digit for each #, a capital or digit for @, any letter or digit for %, and the time for {a layout}.
func (p payment) fill(pattern string) string {
	const digits, capitals, small = "0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz"
	alphabets := map[string]string{"#": digits, "@": digits + capitals, "%": digits + capitals + small}
	return keyPlaceholder.ReplaceAllStringFunc(pattern, func(mark string) string {
		if alphabet, ok := alphabets[mark]; ok {
			return string(alphabet[p.random.IntN(len(alphabet))])
		}
		layout, inUTC := strings.CutPrefix(strings.Trim(mark, "{}"), "UTC")
		if inUTC {
			return p.at.UTC().Format(layout)
		}
		return p.at.Format(layout)
	})
}

func (p payment) clabe(bank string) string {
	body := spei.CLABEPrefix(bank) + "180" + p.Digits(11)
	sum := 0
	for i, digit := range body {
		sum += int(digit-'0') * []int{3, 7, 1}[i%3]
	}
	return fmt.Sprint(body, (10-sum%10)%10)
}

// Digits draws a number that means nothing, such as a folio.
func (p payment) Digits(n int) string { return p.fill(strings.Repeat("#", n)) }

// Ending is the end of the beneficiary's account.
func (p payment) Ending(n int) string { return p.Account[len(p.Account)-n:] }

// Day prints the payment's date. The layout is package time's, with "enero", "ene", "Ene" or "ENE" for the month.
func (p payment) Day(layout string) string { return inSpanish(p.at, layout) }

// Earlier prints a moment before the payment, such as when it was prepared.
func (p payment) Earlier(layout string) string { return inSpanish(p.at.Add(-26*time.Hour), layout) }

// Later prints a moment after the payment, such as when the receipt was printed.
func (p payment) Later(layout string) string { return inSpanish(p.at.Add(50*time.Hour), layout) }

// Clock prints the payment's time. The layout may say "p.m." or "p. m.".
func (p payment) Clock(layout string) string {
	if p.at.Hour() < 12 {
		layout = strings.Replace(layout, "p.", "a.", 1)
	}
	return p.at.Format(layout)
}

func inSpanish(t time.Time, layout string) string {
	const months = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
	month := strings.Fields(months)[t.Month()-1]
	capitals := strings.ToUpper(month[:3])
	names := strings.NewReplacer("enero", month, "ene", month[:3], "Ene", capitals[:1]+month[1:3], "ENE", capitals)
	return names.Replace(t.Format(layout))
}
