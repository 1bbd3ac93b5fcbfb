package parse_test

import (
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/cep/receipt"
	"github.com/unavez/unavez/internal/cep/receipt/parse"
)

// inColumns reads a PDF's text in which a tab starts the second column.
func inColumns(text string) receipt.Reading {
	const firstColumn = 44
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if label, value, ok := strings.Cut(line, "\t"); ok {
			lines[i] = label + strings.Repeat(" ", firstColumn-len([]rune(label))) + value
		}
	}
	return parse.Read(written(strings.Join(lines, "\n")))
}

func TestAFigureInALabelDoesNotPartItFromItsValue(t *testing.T) {
	for _, rows := range []string{
		"IVA (16%)\t$12,000.00\nTransferencia\t$1,234.50",
		"Comisión 1.50 %\t$12,000.00\nTransferencia\t$1,234.50",
		"Saldo al 20/10/2026\t$12,000.00\nTransferencia\t$1,234.50",
		"Límite en 24 horas\t$12,000.00\nTransferencia\t$1,234.50",
		"Saldo de tu cuenta *1234\n$12,000.00\n\nTransferencia\t$1,234.50",
		"Importe (IVA 16% incluido)\t$1,234.50",
		"Importe (1)\t$1,234.50",
	} {
		if r := inColumns(rows); r.Amount != "1234.50" || r.Doubts(receipt.FieldAmount) {
			t.Errorf("%q: got %+v", rows, r)
		}
	}
	for _, aside := range []string{"(1)", "(30 caracteres)", "24/7"} {
		if r := inColumns("Clave de rastreo " + aside + "\tAB12345678"); r.TrackingKey != "AB12345678" {
			t.Errorf("%s: got %+v", aside, r)
		}
	}
}

func TestAnAmountOfSomethingElseIsNeverTrustedOverThePayments(t *testing.T) {
	for _, row := range []string{
		"Monto restante\t$12,000.00", "Monto de tu línea de crédito\t$12,000.00", "Total de operaciones\t1",
		"Importe de la tarifa\t$12,000.00", "Available amount\t$12,000.00", "Total en tu cuenta\t$12,000.00",
		"Importe 1",
	} {
		if r := inColumns("$1,234.50\n\n" + row); r.Amount != "1234.50" && !r.Doubts(receipt.FieldAmount) {
			t.Errorf("%q, after a bare figure: got %+v", row, r)
		}
		if r := inColumns(row + "\nMonto de la operación\t$1,234.50"); r.Amount != "1234.50" || len(r.Doubtful) > 0 {
			t.Errorf("%q, before a labelled one: got %+v", row, r)
		}
	}
}

// eitherWayRound reads a row before and after another.
func eitherWayRound(a, b string) []receipt.Reading {
	return []receipt.Reading{inColumns(a + "\n\n" + b), inColumns(b + "\n\n" + a)}
}

func TestAnAmountWhoseLabelHasAnyStrangeWordIsNeverTrustedOverAnother(t *testing.T) {
	for _, label := range []string{
		"Nuevo monto", "Último importe", "Deuda total", "Total de pagos", "Total de depósitos", "Monto por pagar",
		"Remaining amount", "Daily total", "Enviaste este mes", "Hoy transferiste", "Rendimiento neto", "Imp. original",
	} {
		for _, own := range []string{"", "Pago\t", "Total\t", "Monto en firme\t", "Importe del SPEI interbancario\t"} {
			for _, r := range eitherWayRound(label+"\t$12,000.00", own+"$1,234.50") {
				if r.Amount != "1234.50" && !r.Doubts(receipt.FieldAmount) {
					t.Errorf("%q beside %q: got %+v", label, own, r)
				}
			}
		}
		if r := inColumns(label + "\t$12,000.00"); r.Amount != "12000.00" || len(r.Doubtful) > 0 {
			t.Errorf("%q alone: got %+v", label, r)
		}
	}
}

func TestARowThatNamesThePaymentRivalsALabelledAmount(t *testing.T) {
	for _, r := range eitherWayRound("Monto a pagar\t$12,000.00", "Transferencia\t$1,234.50") {
		if !r.Doubts(receipt.FieldAmount) {
			t.Errorf("got %+v", r)
		}
	}
}

func TestADateWhoseLabelHasAnyStrangeWordIsNeverTrustedOverAnother(t *testing.T) {
	for _, label := range []string{
		"Fecha de tu primer pago", "Fecha de envío del pedido", "Fecha de abono de intereses", "Statement date",
		"Fecha de pago de la comisión", "Cuenta acreditada desde", "Fecha estimada de abono", "Fecha sistema",
	} {
		for _, own := range []string{"", "Fecha\t", "Fecha de operación\t", "Fecha de captura\t"} {
			for _, r := range eitherWayRound(label+"\t15/09/2026", own+"20/10/2026 10:15") {
				if r.SendDate != "2026-10-20" && !r.Doubts(receipt.FieldSendDate) {
					t.Errorf("%q beside %q: got %+v", label, own, r)
				}
			}
		}
	}
}

func TestASecondKeyWithBanxicosNamePutsTheFirstInDoubt(t *testing.T) {
	const earlier = "Clave de rastreo original\tMBAN01002610090000000001"
	for _, r := range eitherWayRound(earlier, "Clave de rastreo\tAB12345678") {
		if r.TrackingKey != "AB12345678" && !r.Doubts(receipt.FieldTrackingKey) {
			t.Errorf("got %+v", r)
		}
	}
}

func TestAFeeIsLeftOutOfTheAmountAndATaxOnAPurchaseIsNot(t *testing.T) {
	for _, rows := range []string{
		"Enviaste\t$1,239.50\nComisión\t$5.00\nRecibió\t$1,234.50",
		"Pagas\t$1,239.50\nComisión\t$5.00\nRecibe\t$1,234.50",
		"Subtotal\t$1,064.22\nIVA (16%)\t$170.28\nTotal enviado\t$1,234.50",
		"Subtotal\t$1,064.22\nIVA\t$170.28\nTotal\t$1,234.50\nComisión\t$5.00",
	} {
		if r := inColumns(rows); r.Amount != "1234.50" {
			t.Errorf("%q: got %+v", rows, r)
		}
	}
}

func TestADateOfSomethingElseLosesToThePayments(t *testing.T) {
	for _, rows := range []string{
		"Movimientos del 01/10/2026 al 31/10/2026\n\n20/10/2026",
		"Periodo de pago\t01/10/2026 - 15/10/2026\nFecha\t20/10/2026",
		"Realiza tu pago antes del 27/10/2026\n\n20/10/2026 10:15",
		"Saldo al 27/10/2026\n\n20/10/2026 10:15",
		"Fecha de tu pago anterior\t20/09/2026\nFecha\t20/10/2026",
		"Fecha de envío del correo\t27/10/2026\nFecha\t20/10/2026",
		"Fecha de conexión\t19/10/2026\nFecha\t20/10/2026",
		"Monterrey, N.L., a 27 de octubre de 2026\n\nEl día 20 de octubre de 2026 se hizo una transferencia",
		"Ciudad de México a 27 de octubre de 2026\n\n20/10/2026 10:15",
		"Created\tOctober 16, 2026\nPaid out\tOctober 20, 2026",
		"Capturada\t16/10/2026\nPagada\t20/10/2026",
		"Cuentas por pagar <pagos@example.com>\t27/10/2026\nFecha de operación\t20/10/2026",
		"Fecha de firma\t16/10/2026\nFecha de dispersión\t20/10/2026",
	} {
		if r := inColumns(rows); r.SendDate != "2026-10-20" {
			t.Errorf("%q: got %+v", rows, r)
		}
	}
}

func TestADateOfUnknownMeaningIsDoubtedOnlyBesideAnother(t *testing.T) {
	for _, row := range []string{
		"Fecha de apertura\t27/01/2020", "Según la circular que se publicó en el diario con fecha 27/01/2020",
	} {
		if r := inColumns(row + "\n\n20/10/2026 10:15"); !r.Doubts(receipt.FieldSendDate) {
			t.Errorf("%q: got %+v", row, r)
		}
		if r := inColumns(row); r.SendDate != "2020-01-27" || len(r.Doubtful) > 0 {
			t.Errorf("%q alone: got %+v", row, r)
		}
	}
}

func TestAMomentInUTCIsDatedAsInMexico(t *testing.T) {
	for moment, isDoubted := range map[string]bool{
		"2026-10-21T02:15:00Z": true, "2026-10-21 02:15:00 UTC": true, "2026-10-21T02:15:00.000+00:00": true,
		"2026-10-20T16:15:00Z": false, "2026-10-20 02:15:00 UTC-6": false, "2026-10-20T02:15:00-06:00": false,
	} {
		r := inColumns("Fecha\t" + moment)
		if r.SendDate != "2026-10-20" || r.Doubts(receipt.FieldSendDate) != isDoubted {
			t.Errorf("%s: got %+v", moment, r)
		}
	}
}

func TestFormalAndShortDatesAreRead(t *testing.T) {
	for _, date := range []string{
		"20 de Octubre del año 2026", "20 días del mes de octubre de 2026", "20 oct '26", "2026 oct 20",
	} {
		if r := inColumns("Fecha\t" + date); r.SendDate != "2026-10-20" {
			t.Errorf("%s: got %+v", date, r)
		}
	}
}

func TestTheKeyIsToldFromTheCodesAroundIt(t *testing.T) {
	for _, rows := range []string{
		"Número de seguimiento\t99887766\nClave de rastreo\tAB12345678",
		"Clave de rastreo\tAB12345678\n\t2 de 2",
		"Clave de rastreo\nAB12345678\nSPEI",
	} {
		if r := inColumns(rows); r.TrackingKey != "AB12345678" {
			t.Errorf("%q: got %+v", rows, r)
		}
	}
}

func TestTheLegalFooterOutweighsASurnameOrAnAdvertisement(t *testing.T) {
	const rest = "\n\nCuenta destino\t646180000000030011\n\nBanco Multiva, S.A., Institución de Banca Múltiple"
	for _, row := range []string{"Ordenante\tLuis Santander", "Hola, Ana Santander", "Retira en cajeros Scotiabank"} {
		if r := inColumns(row + rest); r.SenderBank != "40132" {
			t.Errorf("%q: got %+v", row, r)
		}
	}
}

func TestABankThatIsOnlyNamedIsNeverTrustedBesideAThird(t *testing.T) {
	const payment = "Cuenta destino\t646180000000030011\nClave de rastreo\tAB12345678"
	for _, row := range []string{
		"Banco emisor de la tarjeta\tHSBC", "Origen de los fondos\tHSBC", "Pagado con\tVisa HSBC",
	} {
		for _, text := range []string{
			"Multiva\n\n" + row + "\n" + payment, row + "\n" + payment + "\n\nGracias por usar Multiva",
		} {
			if r := inColumns(text); r.SenderBank != "40132" && !r.Doubts(receipt.FieldSenderBank) {
				t.Errorf("%q: got %+v", text, r)
			}
		}
	}
	if r := inColumns("HSBC\n\nCuenta origen\t132180000000000018\n" + payment); r.Doubts(receipt.FieldSenderBank) {
		t.Errorf("the ordering CLABE: got %+v", r)
	}
}

func TestAPlaceWithABanksNameIsNeverTrustedAsTheSender(t *testing.T) {
	const payment = "\n\nCuenta destino\t646180000000030011\nClave de rastreo\tAB12345678"
	for row, isTrusted := range map[string]bool{
		"Av. Azteca 100": false, "Calle Santander 12": false, "Plaza\tBAJIO": false, "Ordenante\tTV AZTECA": false,
		"Banco Azteca": true, "Banco del Bajío": true, "Transferencia Santander": true, "Santander": true,
	} {
		if r := inColumns(row + payment); (r.SenderBank != "" && !r.Doubts(receipt.FieldSenderBank)) != isTrusted {
			t.Errorf("%q: got %+v", row, r)
		}
	}
}
