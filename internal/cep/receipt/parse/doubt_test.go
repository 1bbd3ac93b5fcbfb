package parse_test

import (
	"slices"
	"testing"

	"github.com/unavez/unavez/internal/cep/receipt"
	"github.com/unavez/unavez/internal/cep/receipt/parse"
	"github.com/unavez/unavez/internal/value/spei"
)

func TestThinOrDividedEvidenceIsDoubtful(t *testing.T) {
	for text, field := range map[string]string{
		"Clave de rastreo\n27AbcDEfgHIjk0LMnoPqrS":                             receipt.FieldTrackingKey,
		"Clave de rastreo\nAB12O45678XY":                                       receipt.FieldTrackingKey,
		"Clave de rastreo\nMBAN0100261009000000001":                            receipt.FieldTrackingKey,
		"Clave de rastreo   AB1234567\n\nClave de rastreo   AB1234568":         receipt.FieldTrackingKey,
		"Clave de rastreo   ~~ rn\n\nReferencia   1234567":                     receipt.FieldTrackingKey,
		"Enviado\n\n$5.00":                                                     receipt.FieldAmount,
		"12/09/2026\n\n\n\n\nFecha de pago":                                    receipt.FieldSendDate,
		"Monto $1,784.5":                                                       receipt.FieldAmount,
		"Monto $1784":                                                          receipt.FieldAmount,
		"Importe  $40.00\n\nImporte  $45.00":                                   receipt.FieldAmount,
		"Comisión  $5.00\n\nTotal  $45.00":                                     receipt.FieldAmount,
		"Fecha de consulta  09/10/2026":                                        receipt.FieldSendDate,
		"Fecha  03/10/2026\n\nClave de rastreo  MBAN01002610080000000001":      receipt.FieldSendDate,
		"Gracias\n\n$40.00\n\nListo\n\nPedido\n\nBanorte":                      receipt.FieldSenderBank,
		"Cuenta  646180000000030011":                                           receipt.FieldAccount,
		"Clave de rastreo\nK6QR3582442736355225":                               receipt.FieldTrackingKey,
		"Referencia   RENTA JULIO 2024":                                        receipt.FieldReference,
		"Clave de rastreo\n167-10/10/2026/10-459VESE945":                       receipt.FieldTrackingKey,
		"Clave de rastreo  036INBU08102026200000001\n\nBanco destino  Inbursa": receipt.FieldReceiverBank,
		"26/10/2026\n\nEnviado\n\n\nFecha valor\n24 12026":                     receipt.FieldSendDate,
		"Cuenta destino  **2026":                                               receipt.FieldAccountEnding,
		"Cuenta destino  e1234":                                                receipt.FieldAccountEnding,
	} {
		if got := parse.Read(typed(text)); !got.Doubts(field) {
			t.Errorf("%q: %s is not doubted in %+v", text, field, got)
		}
	}
}

func TestValueIsDoubtfulIfTheEngineWasUnsureOfIt(t *testing.T) {
	page := typed("Importe  $40.00\n\nFecha  28/10/2026")
	page.Words[1].Confidence = 0.6
	if got := parse.Read(page); !slices.Equal(got.Doubtful, []string{receipt.FieldAmount}) || got.Amount != "40.00" {
		t.Errorf("got %+v", got)
	}
}

func TestKeyInAPDFIsReadWhole(t *testing.T) {
	for text, want := range map[string]string{
		"Clave de rastreo   2026-10-08-123456":                               "2026-10-08-123456",
		"Clave de rastreo   123456789012345678901234567890":                  "123456789012345678901234567890",
		"Clave de rastreo   2026100840014 BET0000400000001":                  "2026100840014 BET0000400000001",
		"Clave de rastreo   AB12345678 LIQUIDADO":                            "AB12345678",
		"Clave de rastreo   AB12345678\nSituación          LIQUIDADO":        "AB12345678",
		"Clave de rastreo\nSPIN-\n20261008200443000TEST1":                    "SPIN-20261008200443000TEST1",
		"Clave de rastreo SPIN-\n20261008200443000TEST1":                     "SPIN-20261008200443000TEST1",
		"Clave de rastreo: SPIN-\n20261008200443000TEST1":                    "SPIN-20261008200443000TEST1",
		"Concepto renta marzo Clave de rastreo AB12345678":                   "AB12345678",
		"Referencia / Clave de rastreo: AB12345678":                          "AB12345678",
		"Folio   036INBU08102026200000001":                                   "036INBU08102026200000001",
		"Clave de rastreo:\n\nReferencia:   1234567":                         "",
		"Consulta el estado con tu clave de rastreo\n\nTeléfono  5555550100": "",
	} {
		got := parse.Read(written(text))
		if got.TrackingKey != want || got.KeyCropped || got.Doubts(receipt.FieldTrackingKey) {
			t.Errorf("%q: got %+v, want %q", text, got, want)
		}
	}
}

func TestWidelySpacedLineIsTakenOnlyIfItCompletesAKey(t *testing.T) {
	for start, want := range map[string]string{
		"002601002603020000": "002601002603020000771234",
		"AB1234567890":       "AB1234567890",
	} {
		page := written("Clave de rastreo\n" + start + "\n771234")
		last := &page.Words[len(page.Words)-1].Box
		last.Top, last.Bottom = last.Top+9, last.Bottom+9
		if got := parse.Read(page).TrackingKey; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFiguresPartedByANarrowColumnAreJoined(t *testing.T) {
	got := parse.Read(written("Fecha       Monto\n22/06/20    $12,90\n26          0.50"))
	if got.SendDate != "2026-06-22" || got.Amount != "12900.50" {
		t.Errorf("got %+v", got)
	}
}

func TestSidesAreNamedInOtherWords(t *testing.T) {
	for _, text := range []string{
		"Withdrawal account  *1111\n\nDeposit account  *2222",
		"Desde mi cuenta\n*1111\n\nAl contacto\n*2222",
		"CTA ORIG:  *1111\n\nCTA DEST:  *2222",
		"De la cuenta\n\n*1111\nA la cuenta\nTIENDA DOS\n*2222",
	} {
		if got := parse.Read(written(text)); got.AccountEnding != "2222" || got.Doubts(receipt.FieldAccountEnding) {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestThePayersOwnCLABEIsNeverTrustedAsTheDestination(t *testing.T) {
	const own = "699180226884028737"
	for _, head := range []string{
		"Fondeadora\n\nPara\nTIENDA DOS\nSCOTIABANK",
		"De: Fondeadora\n\nMi cuenta: SCOTIABANK\n\nPara\nTIENDA DOS",
		"De: Fondeadora\n\nSu cuenta de SCOTIABANK\n\nPara\nTIENDA DOS",
	} {
		for label, mayBeTaken := range map[string]bool{"Tu CLABE": false, "CLABE": true} {
			got := parse.Read(written(head + "\n\nClave de rastreo\nAB123456\n\n" + label + "\n" + own))
			if got.Account == own && (!mayBeTaken || !got.Doubts(receipt.FieldAccount)) ||
				got.SenderBank != "90699" && !got.Doubts(receipt.FieldSenderBank) {
				t.Errorf("%q, %s: got %+v", head, label, got)
			}
		}
	}
}

func TestMonthComesFirstOnlyOnEvidence(t *testing.T) {
	for _, c := range []struct {
		text       string
		made, want spei.Date
		isDoubtful bool
	}{
		{"Fecha  11/05/2025", "", "2025-05-11", true},
		{"Fecha  11/28/2025", "", "2025-11-28", false},
		{"Fecha  11/05/2025\n\nVigencia  12/31/2025", "", "2025-11-05", false},
		{"11/28/25, 3:00 PM\n\nFecha  11/05/2025", "", "2025-05-11", true},
		{"Fecha  11/05/2025\n\nClave de rastreo  MBAN01002511050000000001", "", "2025-11-05", false},
		{"Fecha  11/05/2025", "2025-11-06", "2025-11-05", true},
		{"Fecha  11/05/2025", "2025-05-12", "2025-05-11", false},
		{"Fecha  11/5/2025 3:04:05 PM", "", "2025-11-05", true},
		{"11/5/25, 3:00 PM\n\nFecha  11/05/2025", "", "2025-11-05", true},
		{"Amount  $5.00\n\nSent on  11/05/2025", "", "2025-05-11", true},
		{"Impreso el Dic 20, 2025\n\nFecha  11/05/2025", "", "2025-05-11", true},
		{"Fecha  11/05/2025", "2025-08-01", "2025-05-11", false}, // November is yet to come.
		{"Fecha  11/05/2025", "2026-02-01", "2025-05-11", true},
		{"Fecha  05/11/2025", "2026-02-01", "2025-11-05", true},
		{"Fecha  11/05/2025\n\nImpreso el 20/12/2025", "2026-02-01", "2025-05-11", false},
		{"Fecha  11/05/2025\n\nClave de rastreo  AB250511000123", "2026-02-01", "2025-05-11", false},
		{"Fecha  11/05/2025\n\nClave de rastreo  AB251105000123", "2026-02-01", "2025-11-05", true},
		{"Fecha  domingo 11/05/2025", "2026-02-01", "2025-05-11", false},
		{"Fecha  miércoles 11/05/2025", "2026-02-01", "2025-11-05", true},
	} {
		page := written(c.text)
		page.Made = c.made
		got := parse.Read(page)
		if got.SendDate != string(c.want) || got.Doubts(receipt.FieldSendDate) != c.isDoubtful {
			t.Errorf("%q, made on %q: got %+v", c.text, c.made, got)
		}
	}
}

func TestDateWithNoYearTakesItFromTheKeyOrTheFile(t *testing.T) {
	for _, c := range []struct {
		text       string
		made, want spei.Date
		isDoubtful bool
	}{
		{"Fecha  7 marzo, 10:15 h\n\nClave de rastreo  MBAN01002603090000000001", "", "2026-03-07", false},
		{"Lunes 28 de diciembre", "2027-01-04", "2026-12-28", true},
		{"Fecha  8/oct\n\nImpreso el 20/10/2026", "", "2026-10-08", true},
		{"Fecha  8 de octubre", "", "2026-10-08", true},
		{"Av. 5 de Mayo, Centro", "2026-10-08", "", false},
	} {
		page := written(c.text)
		page.Made = c.made
		got := parse.Read(page)
		if got.SendDate != string(c.want) || got.Doubts(receipt.FieldSendDate) != c.isDoubtful {
			t.Errorf("%q, made on %q: got %+v", c.text, c.made, got)
		}
	}
}

func TestEveningPaymentKeepsItsCalendarDay(t *testing.T) {
	got := parse.Read(written("Fecha y hora   09/10/2026 19:30\n\nFecha de aplicación   12/10/2026"))
	if got.SendDate != "2026-10-09" || got.SendTime != "19:30" {
		t.Errorf("got %+v", got)
	}
}

func TestADayWithItsOwnTimeIsNotAWeekendPaymentsBooking(t *testing.T) {
	for _, rows := range []string{
		"Fecha de operación\t19/10/2026 17:33\n\nFecha\t18/10/2026 15:33",
		"Fecha de operación\t19/10/2026\nHora\t17:33\n\nFecha\t18/10/2026 15:33",
	} {
		if got := inColumns(rows); got.SendDate != "2026-10-19" {
			t.Errorf("%q: got %+v", rows, got)
		}
	}
	for _, clock := range []string{"15:33:07", "00:00"} {
		rows := "Fecha de operación\t19/10/2026 " + clock + "\n\nFecha\t18/10/2026 15:33"
		if got := inColumns(rows); got.SendDate != "2026-10-18" {
			t.Errorf("%q: got %+v", rows, got)
		}
	}
}

func TestADateThatTheKeyHoldsBeatsOneThatItContradicts(t *testing.T) {
	got := inColumns("Transferencia\t16/06/2026 18:07\n\nListo, el 14/06/2026 a las 16:07\n\n" +
		"Clave de rastreo\t2026061440014BMOV000426282371")
	if got.SendDate != "2026-06-14" || got.SendTime != "16:07" {
		t.Errorf("got %+v", got)
	}
}

func TestTheTimeIsDoubtfulIfItsDateMayBeOfSomethingElse(t *testing.T) {
	for rows, isDoubtful := range map[string]bool{
		"Fecha\t22/10/2026 10:15\n\nListo, el 20/10/2026 a las 16:07": true,
		"Fecha de pago\t04/05/2026 10:15":                             false, // Only its order is in doubt.
	} {
		got := inColumns(rows)
		if got.SendTime != "10:15" || !got.Doubts(receipt.FieldSendDate) ||
			got.Doubts(receipt.FieldSendTime) != isDoubtful {
			t.Errorf("%q: got %+v", rows, got)
		}
	}
}

func TestTimeIsThePaymentsOwn(t *testing.T) {
	for text, want := range map[string]string{
		"09 octubre 2026, 18:26 h":                      "18:26",
		"03/10/2026 - 06:29:46 p.m.":                    "18:29:46",
		"08/10/2026 12:04 a. m.":                        "00:04",
		"08/10/2026 16:36PM":                            "16:36",
		"7/octubre/2026 a las 14:41":                    "14:41",
		"9:41\n\n\nFecha  08/10/2026":                   "",
		"9:41\n\nFecha  08/10/2026\n\nHora  10:15:02":   "10:15:02",
		"Fecha  08/10/2026\n\nHora de consulta  10:15":  "",
		"Impreso el 09/10/2026 9:00\n\nFecha  8/oct/26": "",
	} {
		if got := parse.Read(typed(text)).SendTime; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestSenderIsNamedByAnyEvidenceButNeverByTheReceiver(t *testing.T) {
	for text, want := range map[string]string{
		"Cuenta origen   Guardadito ***7788":                              "40127",
		"Cuenta origen   Cuenta BANORTE ***7788":                          "40072",
		"Cuenta de retiro   659455000000000019":                           "90659",
		"Banco   STP\n\nPago\n\nPedido\n\nListo\n\nTeléfono: 81 BANREGIO": "40058",
		"Pago\n\nhttps://www.santander.com.mx/app/v2/comprobante":         "40014",
		"ACEROS DEL BAJIO SA DE CV\n\nGracias por usar Banorte":           "40072",
		"Banco   STP":             "",
		"Banco destino   BANORTE": "",
		"Beneficiario   TIENDA DOS\n\nConcepto   pago tarjeta Banamex":           "",
		"Transfer details\n\nValue date  08 Oct 2026\n\nBanco de México":         "",
		"STP\n\nCuenta destino  646180000000030011\n\nClave de rastreo  AB12345": "",
	} {
		if got := parse.Read(written(text)); got.SenderBank != want {
			t.Errorf("%q: got %+v, want %q", text, got, want)
		}
	}
}

func TestFurtherReadingsMendAKeyOrPutItInDoubt(t *testing.T) {
	const right, wrong = "MBAN01002610090000000055", "MBAN01002610090000000095"
	for name, c := range map[string]struct {
		first      string
		again      []string
		isDoubtful bool
	}{
		"all agree":                  {right, slices.Repeat([]string{right}, 6), false},
		"they differ only in a slip": {right, slices.Repeat([]string{right, "MBANO1002610090000000 055"}, 3), false},
		"one strays":                 {right, append(slices.Repeat([]string{right}, 5), wrong), false},
		"two stray":                  {right, append(slices.Repeat([]string{right}, 4), wrong, ""), true},
		"all correct the first":      {wrong, slices.Repeat([]string{right}, 6), false},
		"most correct the first":     {wrong, append(slices.Repeat([]string{right}, 5), wrong), true},
	} {
		page := typed("Clave de rastreo\n" + c.first)
		parse.Places(page)[0].Settle(page.Words, c.again)
		if got := parse.Read(page); got.TrackingKey != right || got.Doubts(receipt.FieldTrackingKey) != c.isDoubtful {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestFurtherReadingsThatOverturnAWholeAmountLeaveItInDoubt(t *testing.T) {
	for first, isDoubtful := range map[string]bool{"$314,692.51": true, "$314": false} {
		page := typed("Monto  " + first)
		parse.Places(page)[0].Settle(page.Words, slices.Repeat([]string{"$3.14"}, 3))
		if got := parse.Read(page); got.Doubts(receipt.FieldAmount) != isDoubtful {
			t.Errorf("%s: got %+v", first, got)
		}
	}
}

func TestCentsInSmallerTypeAreCents(t *testing.T) {
	for _, text := range []string{
		"-$1,352 40", "$ -1,352 40", "$-1352 40", "$ +1,352 40", "MXN1,352 40", "$1,352 40MXN",
	} {
		page := written(text)
		cents := &page.Words[len(page.Words)-1].Box
		cents.Left, cents.Bottom = cents.Left-5, cents.Bottom/2
		if got := parse.Read(page).Amount; got != "1352.40" {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestPesosBeforeTwoLooseDigitsAreDoubtful(t *testing.T) {
	for text, isDoubtful := range map[string]bool{
		"Monto  $378 98": true, "Monto  $378": false, "Monto  $378.00 98": false, "Monto  $378 20/10/2026": false,
	} {
		if got := parse.Read(written(text)); got.Amount != "378.00" || got.Doubts(receipt.FieldAmount) != isDoubtful {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestAStraySignInAKeyNeitherCropsItNorEndsIt(t *testing.T) {
	for _, key := range []string{"058-24/09/2026/24-164)TY6080", "MBAN01002610(90000000055", "AB123456{78"} {
		got := parse.Read(typed("Clave de rastreo  " + key))
		if got.KeyCropped || !got.Doubts(receipt.FieldTrackingKey) {
			t.Errorf("%s: got %+v", key, got)
		}
	}
}
