package parse_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/unavez/unavez/internal/cep/receipt/parse"
	"github.com/unavez/unavez/internal/cep/receipt/receipttest"
	"github.com/unavez/unavez/internal/cep/receipt/scan"
	"github.com/unavez/unavez/internal/value/money"
	"github.com/unavez/unavez/internal/value/spei"
)

// readOn is a few days after most of the payments in these tests.
const readOn = "2026-10-12"

// typed lays text out as a typewriter would, so that spaces make columns. The words are as a sure engine gives them.
func typed(text string) scan.Page {
	const charWidth, lineHeight, textHeight = 6, 18, 9
	page := scan.Page{Days: scan.Days{Received: readOn}}
	for row, line := range strings.Split(text, "\n") {
		left, top := 0.0, float64(row*lineHeight)
		for word := range strings.SplitSeq(line, " ") {
			right := left + float64(len([]rune(word))*charWidth)
			if word != "" {
				box := scan.Box{Left: left, Top: top, Right: right, Bottom: top + textHeight}
				page.Words = append(page.Words, scan.Word{Text: word, Box: box, Confidence: 0.95})
			}
			left = right + charWidth
		}
	}
	return page
}

// written is typed, as a PDF's text.
func written(text string) scan.Page {
	page := typed(text)
	for i := range page.Words {
		page.Words[i].Confidence = scan.Exact
	}
	return page
}

func TestKeysAreMendedByTheirBanksShape(t *testing.T) {
	for _, c := range []struct{ text, key, bank string }{
		{"Clave de rastreo\nMBANO1OO261009000000000l", "MBAN01002610090000000001", "40012"},
		{"Clave de rastreo\nMBANO01002610090000000001", "MBAN01002610090000000001", "40012"},
		{"Clave de rastreo\nMBAN0100261009\n0000000001", "MBAN01002610090000000001", "40012"},
		{"Clave de rastreo\nMBAN01002610090000000001 O", "MBAN01002610090000000001", "40012"},
		{"Clv dc rostrco\nBNET01002610090000000001", "BNET01002610090000000001", "40012"},
		{"Tu clave de rastreo es:\n12345678TRANSBP187654321", "12345678TRANSBPI87654321", "40137"},
		{"Clave de rastreo: SP1N-2026100820044\n3000TEST1", "SPIN-20261008200443000TEST1", "90728"},
		{"Banco Azteca\nFolio  1234567890\nClave de rastreo\n2610081234567890121", "261008123456789012I", "40127"},
		{"Banco Azteca\nClave de rastreo\n261008123456789012|", "261008123456789012I", "40127"},
		{"Clave de rastreo\n085901234567890122|", "085901234567890122", "40002"},
		{"Afirme\nClave de rastreo\n2610081234567890121", "2610081234567890121", "40062"},
		{"Clave de rastreo\n2026100840014BM0V000123456789", "2026100840014BMOV000123456789", "40014"},
		{"Clave de rastreo\n2026100840014BMO0V000123456789", "2026100840014BMOV000123456789", "40014"},
		{"Clave de rastreo:HSBC12O456", "HSBC120456", "40021"},
		{"Klar\nFolio\n27AbcDEfgHIjk0LMnoPqrS:99", "27AbcDEfgHIjk0LMnoPqrS", "90661"},
		{"Mercado Pago\nComprobante #123456789012", "CPO123456789012", "90722"},
		{"Inbursa\nComprobante #123456789012", "", "40036"},
		{"Inbursa\nClave de rastreo    7654321", "7654321", "40036"},
		{"Inbursa\nClave de rastreo\nAB-12/x9\nGuarda tu comprobante", "AB-12/x9", "40036"},
		{"Inbursa\nClave de rastreo    No aplica", "", "40036"},
		{"Inbursa\nConcepto    MBAN01002610090000000001", "", "40036"},
	} {
		if got := parse.Read(typed(c.text)); got.TrackingKey != c.key || got.SenderBank != c.bank || got.KeyCropped {
			t.Errorf("%q: got %+v, want key %q of %s", c.text, got, c.key, c.bank)
		}
	}
}

func TestExactTextIsNeverMended(t *testing.T) {
	if got := parse.Read(written("Clave de rastreo\nX1234567O1234567")).TrackingKey; got != "X1234567O1234567" {
		t.Errorf("got %q", got)
	}
}

func TestCroppedKeyIsReportedAndNotReturned(t *testing.T) {
	clipped := typed("Clave de rastreo   ABC123456789")
	clipped.Words[len(clipped.Words)-1].Clipped = true
	for name, page := range map[string]scan.Page{
		"short for its shape": typed("Clave de rastreo\nMBAN010026100900"),
		"second line lost":    typed("Clave de rastreo   SPIN-20261008200443"),
		"digits of Banamex":   typed("Clave de rastreo   0859012345678"),
		"ellipsis":            typed("Clave de rastreo   ABC12345…"),
		"label alone":         typed("Referencia   1234567\n\nClave de rastreo"),
		"short voucher":       typed("Mercado Pago\nComprobante #12345678"),
		"at the image's edge": clipped,
	} {
		if got := parse.Read(page); !got.KeyCropped || got.TrackingKey != "" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAmountIsThePaymentsOwn(t *testing.T) {
	for text, want := range map[string]string{
		"-$40.00":                    "40.00",
		"Importe   1,234":            "1234.00",
		"Importe MXN1,234.50":        "1234.50",
		"$ 690 MXN":                  "690.00",
		"Monto MXN 1,234.00":         "1234.00",
		"Importe    1,234.50":        "1234.50",
		"Monto    S 48,278.00":       "48278.00",
		"Enviaste S$1,49O.00 MXN":    "1490.00",
		"-$9 221.13":                 "9221.13",
		"Klar\n- $3,614.00":          "3614.00",
		"$ 1.234,50":                 "1234.50",
		"Klar\n-$1,35240":            "1352.40",
		"Klar\n-$1,352":              "1352.00",
		"BanCoppel\n$40000":          "400.00",
		"Mercado Pago\n$ 1784":       "1784.00",
		"Inbursa\n$40000":            "40000.00",
		"$500 12 dic 2026":           "500.00",
		"$500 14:41":                 "500.00",
		"Comisión    $5.00":          "",
		"Monto    $1,23,4.567":       "",
		"Concepto    Monto $9000.00": "",
		"Saldo    $900.00\n\nTotal    $45.80\n\n$40.00\n\nIVA    $0.80": "40.00",
		"Comisión      Importe\n$5.00         $40.00":                   "40.00",
		"Monto de la comisión $5.00\n\nMonto $40.00":                    "40.00",
	} {
		if got := parse.Read(typed(text)).Amount; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestDatesAreReadDayFirstInSpanish(t *testing.T) {
	for text, want := range map[string]string{
		"09 octubre 2026, 18:26 h":   "2026-10-09",
		"06/10/2026 - 13:14:05":      "2026-10-06",
		"06/oct/26 - 22:06":          "2026-10-06",
		"O8/0ct/2026 17:09:36 (CST)": "2026-10-08",
		"7/octubre/2026 a las 14:41": "2026-10-07",
		"30 SEP 2025":                "2025-09-30",
		"3 sept. 2026":               "2026-09-03",
		"18 Ju1 2025":                "2025-07-18",
		"Dec 5, 2026":                "2026-12-05",
		"08 de noviembre de\n2024":   "2024-11-08",
		"10:15 Dec 26, 2026":         "2026-12-26",
		"31/02/2026":                 "",
		"08 oct 18:26":               "2026-10-08", // The hour is no year.
		"Fecha de operación    11/11/2024\n\nFecha de abono    08/11/2024": "2024-11-08",
	} {
		if got := parse.Read(typed(text)).SendDate; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAccountIsTheDestinationsAndNeverThePayers(t *testing.T) {
	for text, want := range map[string]string{
		"Desde          Para\n****7788       CLABE ****1234":                     "1234",
		"Para           Desde\n****1234       ****7788":                          "1234",
		"Desde          Para\n****7788":                                          "",
		"Cuenta origen    •7788":                                                 "",
		"Destinatario\nTIENDA\n\nPagado con\nDébito ****7788":                    "",
		"Beneficiario    TIENDA\n\nTu cuenta    ****7788":                        "",
		"CLABE **1234\n\nDesde\nNómina **7788":                                   "1234",
		"Nómina **7788\n\nDesde\nNómina **7788":                                  "",
		"De\nNómina **7788\n\nA\nTIENDA **1234":                                  "1234",
		"De\n\nA\nNómina **7788":                                                 "",
		"Tarjeta ****7788":                                                       "",
		"Origen y destino\nCLABE ****7788\nCLABE ****1234":                       "1234",
		"Origen y destino\nCLABE ****7788":                                       "",
		"Cuenta destino\nterminación 1234":                                       "1234",
		"Cuenta destino\n646 180 00000003001 1":                                  "646180000000030011",
		"Cuenta destino    6461800000\n                    00030011":             "646180000000030011",
		"Cuenta destino\n646180000000030012":                                     "",
		"Destino\nCLIENTE DE PRUEBA\n\nFolio    5512345678":                      "",
		"Destino\n\nCelular    55 0000 0000":                                     "5500000000",
		"Destino\nCLIENTE DE PRUEBA\n\nClave de rastreo\n085901234567890122":     "",
		"Concepto    destino **9999\n\nOrigen    **7788\n\nDestino    STP **123": "123",
	} {
		if got := parse.Read(typed(text)); got.Account+got.AccountEnding != want {
			t.Errorf("%q: got %+v, want %q", text, got, want)
		}
	}
}

func TestOnlyTheNumericReferenceCountsAsOne(t *testing.T) {
	for text, want := range map[string]string{
		"Ref. SuperMóvil    5512093":       "",
		"Referencia    12345678":           "",
		"Número de referencia    0081026":  "0081026",
		"Referencia numérica: 7":           "7",
		"Número de     123456\nreferencia": "123456",
	} {
		if got := parse.Read(typed(text)).NumericReference; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzParseReturnsOnlyWellFormedValues(f *testing.F) {
	f.Add("BBVA\n-$40.00\n09 octubre 2026\nDesde     Para\n•7788     •1234\n" +
		"Clave de rastreo\nMBANO1002610090\n000000001")
	f.Add("Klar\n$1,352 00\nFolio\n27AbcDEfgHIjk0LMnoPqrS:1\nDestino\n646 180 00000003001 1")
	f.Add("Klar\nFolio :1234567\nMercado Pago\nComprobante #123456789012\nOrigen y destino\n*123\n*456\nReferencia 1")
	f.Add("Clave de rastreo " + strings.Repeat("0O", 45) + "\n\xff\x00 İ")
	f.Fuzz(func(t *testing.T, text string) {
		r := parse.Read(typed(text))
		_, amountErr := money.ParsePesos(r.Amount)
		_, dateErr := spei.ParseDate(r.SendDate)
		_, accountErr := spei.ParseAccount(r.Account)
		_, jsonErr := json.Marshal(r)
		if r.Amount != "" && amountErr != nil || r.SendDate != "" && dateErr != nil || r.Account != "" &&
			accountErr != nil || jsonErr != nil ||
			len(r.TrackingKey) > 30 || len(r.NumericReference) > 7 || r.KeyCropped && r.TrackingKey != "" {
			t.Fatalf("%+v", r)
		}
		if done, _ := r.Complete(spei.Fields{}, nil); done.AmountFromMerchant || done.BeneficiaryFromMerchant {
			t.Fatalf("an image spoke for the merchant: %+v", done)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for name, page := range map[string]scan.Page{
		"receipt":    {Words: receipttest.BBVA.Words(receipttest.BBVA.NewPayment(1))},
		"most words": typed(strings.Repeat(strings.Repeat("0O", 20)+"\n", scan.MaxWords)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				parse.Read(page)
			}
		})
	}
}
