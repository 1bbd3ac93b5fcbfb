// Package drawn makes invented receipts for measuring the reader: pages of HTML that Chromium prints and captures.
//
// The layouts are in two sets. Tuning is for working on the reader. HeldOut is only for scoring it: whoever changes
// the reader because of a held-out layout moves that layout to the tuning set, and draws a new one.
//
// A layout's first line gives its medium ("paper" or "phone"), the sender's code and the pattern of its key.
package drawn

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"text/template"

	"github.com/unavez/unavez/internal/value/spei"
)

// Set is a folder of layouts.
type Set string

// The two sets.
const (
	Tuning  Set = "tuning"
	HeldOut Set = "heldout"
)

// Form is the way in which a receipt reached the merchant.
type Form string

// The forms. Chat is a screenshot that a messenger has shrunk and compressed. Scan is a PDF with no text in it.
const (
	PDF        Form = "pdf"
	Scan       Form = "scan"
	Screenshot Form = "screenshot"
	Chat       Form = "chat"
	Photo      Form = "photo"
)

// Truth is what a receipt shows. What it does not show is empty, but Account is always whole.
type Truth struct {
	TrackingKey, NumericReference, Amount, SendDate, SendTime, SenderBank, Account string
}

// Receipt is one layout, filled with one payment, to be made in one form.
type Receipt struct {
	Name  string
	Form  Form
	Truth Truth

	html    string
	onPhone bool
}

var (
	//go:embed tuning heldout
	layouts embed.FS
	//go:embed style.css
	style string
)

// Receipts lists a set: each layout in every form, each time with another payment.
func Receipts(set Set) ([]Receipt, error) {
	files, err := fs.Glob(layouts, string(set)+"/*.html")
	if err != nil {
		return nil, fmt.Errorf("listing the layouts of %s: %w", set, err)
	}
	var receipts []Receipt
	for _, file := range files {
		for _, form := range []Form{PDF, Scan, Screenshot, Chat, Photo} {
			receipt, err := fillLayout(file, form)
			if err != nil {
				return nil, fmt.Errorf("filling %s: %w", file, err)
			}
			receipts = append(receipts, receipt)
		}
	}
	return receipts, nil
}

var helpers = template.FuncMap{
	// A logo is drawn on a canvas so that, like a real one, it is a picture and leaves no text in a PDF.
	"logo": func(name, colour string) string {
		return fmt.Sprintf(`<canvas width="660" height="120" style="width:220px"></canvas><script>{
			const c = document.currentScript.previousSibling.getContext("2d"); c.fillStyle = %q;
			c.arc(45, 60, 40, 0.6, 5.2); c.fill(); c.font = "italic 900 60px Lato"; c.fillText(%q, 100, 82) }</script>`,
			colour, name)
	},
	"tick": func() string {
		return `<svg width="48" height="48"><circle cx="24" cy="24" r="22" fill="#3a5"/>
			<path d="M13 25l8 8 14-17" fill="none" stroke="#fff" stroke-width="4"/></svg>`
	},
	"spaced": func(clabe string) string { return clabe[:3] + " " + clabe[3:6] + " " + clabe[6:17] + " " + clabe[17:] },
}

var firstLine = regexp.MustCompile(`^<!-- (paper|phone) (\d+) (\S+) -->`)

func fillLayout(file string, form Form) (Receipt, error) {
	content, err := layouts.ReadFile(file)
	if err != nil {
		return Receipt{}, err
	}
	source := string(content)
	head := firstLine.FindStringSubmatch(source)
	if head == nil {
		return Receipt{}, fmt.Errorf("its first line does not match %s", firstLine)
	}
	layout, err := template.New(file).Funcs(helpers).Parse(source)
	if err != nil {
		return Receipt{}, err
	}

	name := strings.TrimSuffix(path.Base(file), ".html") + "." + string(form)
	p := invent(Set(path.Dir(file)), name, head[2], head[3])
	var html strings.Builder
	fmt.Fprintf(&html, `<!doctype html><html class=%q><meta charset="utf-8"><style>%s</style>`, form, style)
	if err := layout.Execute(&html, p); err != nil {
		return Receipt{}, err
	}

	truth := Truth{NumericReference: p.Reference, Amount: p.Bare, SenderBank: head[2], Account: p.Account}
	truth.SendDate = string(spei.DateOf(p.at))
	if strings.Contains(source, ".Key") {
		truth.TrackingKey = p.Key
	}
	if strings.Contains(source, ".Clock") {
		truth.SendTime = p.at.Format("15:04")
	}
	return Receipt{Name: name, Form: form, Truth: truth, html: html.String(), onPhone: head[1] == "phone"}, nil
}
