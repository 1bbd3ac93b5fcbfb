package parse_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/unavez/unavez/internal/cep/receipt/parse"
	"github.com/unavez/unavez/internal/cep/receipt/scan"
)

// entries lists ways to label each thing on a receipt, then after "=" ways to print it. The first five are needed.
var entries = []string{
	"Clave de rastreo|Clave Rastreo|CLAVE DE RASTREO|Rastreo|Número de rastreo|Cve. de rastreo SPEI = {key}",
	"Importe|Monto|Importe a transferir|Cantidad|Monto de la operación|IMPORTE|Total|Importe del pago" +
		" = $1,234.50|$ 1,234.50 MXN|1,234.50|1234.50 MXP|MXN 1,234.50|-$1,234.50",
	"Fecha|Fecha de operación|Fecha y hora|Fecha de aplicación|Fecha valor|FECHA DE PAGO" +
		" = 08/10/2026|08-Oct-2026 11:02|8 de octubre de 2026|2026-10-08 11:02:03|08/oct./2026|08 OCT 2026",
	"Cuenta destino|Cuenta de depósito|CLABE del beneficiario|Cuenta de abono|Cuenta beneficiaria" +
		" = 646180000000030011|TIENDA DOS - 646180000000030011|CLABE 646180000000030011",
	"Cuenta origen|Cuenta de retiro|Cuenta de cargo|CLABE ordenante = 132180000000000018|132180000000000018 MXN",
	"Referencia|Referencia numérica|No. de referencia = 4455|0810261|",
	"Concepto|Concepto de pago|Motivo = PAGO|Factura A-1200|renta 01/09/2026|Pago a cuenta|",
	"Comisión|IVA|Costo del servicio = $0.00|0.00|",
	"Folio|Folio de operación|Autorización|Secuencia|Ticket = 0048213377|A7781200934|778899|",
	"Beneficiario|Nombre del beneficiario|Titular = TIENDA DOS SA DE CV|JUAN DE LA CUENCA|",
	"Banco destino|Banco|Institución receptora = STP",
	"Estado|Estatus|Canal|Tipo de pago = Liquidada|SPEI|Mismo día|EXITOSA",
	"RFC|RFC del beneficiario|Correo = XAXX010101000|ND|",
	"Fecha de impresión|Fecha de consulta = 20/10/2026 09:00",
	"Saldo|Saldo disponible = $90,000.00",
}

const neededEntries = 5

// typesetter sets text in a font whose characters are all half as wide as its size, which is 10.
type typesetter struct {
	*rand.Rand
	page scan.Page
}

const charWidth = 5.0

func widthOf(text string) float64 { return charWidth * float64(len([]rune(text))) }

// set places a text in a column. An alignment of 0 is to the left, and 1 to the right.
func (t *typesetter) set(text string, left, width, alignment, top float64) {
	t.page.Received = readOn
	left += alignment * (width - widthOf(text))
	for word := range strings.FieldsSeq(text) {
		box := scan.Box{Left: left, Top: top, Right: left + widthOf(word), Bottom: top + 7.2}
		t.page.Words = append(t.page.Words, scan.Word{Text: word, Box: box, Confidence: scan.Exact})
		left = box.Right + charWidth*0.6
	}
}

func (t *typesetter) pick(choices string) string {
	all := strings.Split(choices, "|")
	return all[t.IntN(len(all))]
}

func (t *typesetter) between(from, to float64) float64 { return from + (to-from)*t.Float64() }

// arrange sets pairs of a label and a value in a table or a grid, with random spacing and alignment.
func (t *typesetter) arrange(pairs [][2]string) {
	const labelWidth, valueWidth = 135, 165
	gap, labelSide, valueSide := t.between(8, 60), float64(t.IntN(3))/2, float64(t.IntN(3))/2
	if t.IntN(2) == 0 {
		columns, pitch := 1+t.IntN(2), t.between(12, 36)
		stagger := t.between(-0.25, 0.25) * pitch * float64(t.IntN(2))
		for i, pair := range pairs {
			left, top := float64(i%columns)*(labelWidth+valueWidth+2*gap), float64(i/columns)*pitch
			t.set(pair[0], left, labelWidth, labelSide, top)
			t.set(pair[1], left+labelWidth+gap, valueWidth, valueSide, top+stagger)
		}
		return
	}
	columns, drop := 1+t.IntN(5), t.between(11, 24)
	pitch := 2*drop + t.between(0, 20)
	for i, pair := range pairs {
		left, top := float64(i%columns)*(valueWidth+gap), float64(i/columns)*pitch
		t.set(pair[0], left, valueWidth, labelSide, top)
		t.set(pair[1], left, valueWidth, labelSide, top+drop)
	}
}

func TestAnyArrangementOfLabelsAndValuesIsRead(t *testing.T) {
	for seed := range uint64(120) {
		s := typesetter{Rand: rand.New(rand.NewPCG(seed, 0))}
		key := s.pick("MV0012345678|7654321|123456789012345678901234567890|a1b2c3d4-e5f6|261008120000001BEAAA00001")
		colon := s.pick(":|")
		var pairs [][2]string
		for i, entry := range entries {
			if labels, values, _ := strings.Cut(entry, " = "); i < neededEntries || s.IntN(3) > 0 {
				label, value := s.pick(labels), strings.Replace(s.pick(values), "{key}", key, 1)
				pairs = append(pairs, [2]string{label + colon, value})
			}
		}
		s.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
		s.arrange(pairs)
		r := parse.Read(s.page)
		got := fmt.Sprint([]string{r.TrackingKey, r.Amount, r.SendDate, r.SenderBank, r.Account}, r.Doubtful)
		if want := "[" + key + " 1234.50 2026-10-08 40132 646180000000030011] []"; got != want {
			t.Errorf("seed %d: got %s from %q", seed, got, pairs)
		}
	}
}
