package web_test

import (
	"bytes"
	"fmt"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/report"
	"github.com/lcttrace/lcttrace/internal/show/web"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// A browser has one tab.
type browser interface {
	navigate(address string) error
	reload() error
	evaluate(script string) (string, error)
	move(to point) error
	drag(from, to point) error // or click
	press(keys string) error
	resize(width, height int64) error
}

type point struct{ x, y float64 }

// Keys, as WebDriver spells them.
const (
	tabKey = "\ue004"
	enter  = "\ue006"
	escape = "\ue00c"
	up     = "\ue013"
	right  = "\ue014"
)

const usualWidth, usualHeight = 1300, 1200

// A tab is that of a browser, in one test.
type tab struct {
	*testing.T
	browser
}

var pageTests = map[string]func(tab){
	"each view":                           eachView,
	"what it shows":                       whatItShows,
	"requests that were not recorded":     unrecordedRequests,
	"it agrees with the command line":     agreement,
	"a range has its own findings":        aRangeOfItsOwn,
	"it says what it lacks":               whatItLacks,
	"each figure says what it counts":     whatFiguresCount,
	"a deadlock comes first":              aDeadlock,
	"a crowd keeps its worst":             aCrowd,
	"the keyboard":                        theKeyboard,
	"a flow that is a circle":             aCircle,
	"only queues are waited for":          onlyQueues,
	"a hang in a crowd":                   aHangInACrowd,
	"the flow of a pipeline":              aPipeline,
	"a slow request leads to its cause":   aSlowRequest,
	"a holder among many keeps its place": aHolderAmongMany,
	"the timeline of a hang":              aHang,
	"a length is whole, and one":          lengths,
	"full names are found":                fullNames,
	"a link leads to the line":            sourceLinks,
	"all text can be read":                legibility,
}

func TestThePage(t *testing.T) {
	for name, open := range map[string]func(*testing.T) browser{"Chromium": openChromium, "Firefox": openFirefox} {
		t.Run(name, func(t *testing.T) {
			b := open(t)
			for name, test := range pageTests {
				t.Run(name, func(t *testing.T) {
					Check(t, b.navigate("about:blank"))
					Check(t, b.resize(usualWidth, usualHeight))
					test(tab{t, b})
				})
			}
		})
	}
}

var withSource = web.Options{Excerpt: func(_ format.Process, s *symbol.Stack, _ bool) (int, []string) {
	return s.Site.Line - 2, []string{"mu.Lock()", "work()", "mu.Unlock() // </script><img src=x>"}
}}

// open opens the saved page of a trace.
func (b tab) open(trace Trace) { b.visit(b.save(trace, withSource)) }

func (b tab) save(trace Trace, o web.Options) (address string) {
	var page bytes.Buffer
	_, err := web.Write(&page, trace, o)
	Check(b, err)
	return "file://" + Write(b, b.TempDir(), "page.html", page.Bytes())
}

func (b tab) serve(trace Trace) (address string) {
	handler, err := web.NewHandler(trace, withSource)
	Check(b, err)
	server := httptest.NewServer(handler)
	b.Cleanup(server.Close)
	return server.URL + "/"
}

func (b tab) visit(address string) {
	Check(b, b.navigate(address))
	b.settle()
}

// settle waits for the page to have been drawn.
func (b tab) settle() {
	b.Helper()
	Eventually(b, "the page", func() bool { return b.count(`#page[aria-busy="false"]`) == 1 })
	if failure := b.shown("#page > .note"); failure[0] != "" {
		b.Fatal(failure[0])
	}
}

// choose changes the state as a link would.
func (b tab) choose(fragment string) {
	const script = `history.pushState(null, "", %q), dispatchEvent(new PopStateEvent("popstate")), ""`
	b.eval(fmt.Sprintf(script, "#"+fragment))
	b.settle()
}

func (b tab) click(selector string) {
	b.Helper()
	at := b.point(selector, 0.5)
	Check(b, b.drag(at, at))
	b.settle()
}

func (b tab) hover(selector string) { Check(b, b.move(b.point(selector, 0.5))) }

// keys presses each in turn.
func (b tab) keys(keys string) {
	b.Helper()
	Check(b, b.press(keys))
	b.settle()
}

func (b tab) eval(script string) string {
	b.Helper()
	result, err := b.evaluate(script)
	Check(b, err)
	return result
}

func (b tab) number(script string) int64 {
	b.Helper()
	n, err := strconv.ParseInt(b.eval("String(Math.round("+script+"))"), 10, 64)
	Check(b, err)
	return n
}

func (b tab) count(selector string) int64 {
	return b.number(fmt.Sprintf("document.querySelectorAll(%q).length", selector))
}

// figures returns "key=value" for each element that matches.
func (b tab) figures(selector string) string {
	return b.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e =>
		(e.dataset.key ?? e.id) + "=" +
		(e.dataset.value ?? e.querySelector("[data-value]").dataset.value)).join(" ")`, selector))
}

// shown returns the text of each element that matches, with single spaces.
func (b tab) shown(selector string) []string {
	const script = `[...document.querySelectorAll(%q)].map(e =>
		(e.innerText ?? e.textContent).replace(/\s+/g, " ").trim()).join("\n")`
	return strings.Split(b.eval(fmt.Sprintf(script, selector)), "\n")
}

func (b tab) text() string { return b.eval("document.body.innerText") }

// point scrolls an element into view, and returns the point that lies a fraction of the way across it.
func (b tab) point(selector string, across float64) (p point) {
	b.Helper()
	if b.count(selector) == 0 {
		b.Fatalf("there is no %s in:\n%s", selector, b.text())
	}
	const script = `(e => (e.scrollIntoView({block: "nearest", inline: "nearest"}),
		(r => (r.x + %f * r.width) + " " + (r.y + r.height / 2))(e.getBoundingClientRect())))
		(document.querySelector(%q))`
	_, err := fmt.Sscan(b.eval(fmt.Sprintf(script, across, selector)), &p.x, &p.y)
	Check(b, err)
	return p
}

const story = `chunk end=1s final
	100ms contend lock=Store.mu g=2 stack=main.get:12,main.serve:30
	120ms contend lock=Index.mu g=1 stack=main.add:50,main.put:21
	200ms release lock=Index.mu g=3 stack=main.rebuild:66
	202ms enter lock=Index.mu g=1
	300ms release lock=Store.mu g=1 stack=main.put:23
	310ms enter lock=Store.mu g=2
	800ms contend lock=Store.mu g=4 stack=main.scan:70
	830ms release lock=Store.mu g=2 stack=main.get:14,main.serve:30
	830ms enter lock=Store.mu g=4`

func eachView(b tab) {
	t := b.T
	trace := Parse(t, story)
	b.open(trace)
	want, err := report.NewScreen(trace, query.Filter{}, report.ScreenOptions{Rows: true})
	Check(t, err)
	whole := fmt.Sprintf("total=%d waits=%d wall=%d", want.Nanos, want.Waits, want.Wall)
	Equal(t, "headline", b.figures("#total, #waits, #wall"), whole)
	l := want.Locks[0]
	Equal(t, "the first lock", b.figures("#locks tbody tr:first-child [data-value]"),
		fmt.Sprintf("=%d =%d =%d =%d =%d", l.Nanos, l.Waits.Count, l.Waits.P50, l.Waits.P99, l.Waits.Max))
	Contains(t, b.shown("section")[0], want.Verdict.Headline, want.Verdict.Advice)

	b.click("#sort-name")
	Equal(t, "locks by name", b.figures("#locks tbody tr"), "Index.mu=82000000 Store.mu=240000000")
	b.click("#lock-0")
	Equal(t, "one lock", b.figures("#total"), "total=82000000")
	b.keys(escape)
	Equal(t, "after Escape", b.figures("#total, #waits, #wall"), whole)

	Check(b, b.drag(b.point("#chart", 0.6), b.point("#chart", 0.95)))
	b.settle()
	Equal(t, "a dragged range", b.figures("#total, #locks tbody tr"), "total=30000000 Store.mu=30000000")
	Check(b, b.reload())
	b.settle()
	Equal(t, "the same after a reload", b.figures("#total"), "total=30000000")
	b.click("#clear-range")

	b.keys("2")
	b.click("#earlier-holder-line")
	Equal(t, "the tree, holder first", b.figures(`#tree tr[data-depth="0"]`),
		"main.put main.go:23=200000000 main.rebuild main.go:66=80000000 "+
			"main.get main.go:14=30000000 (handoff)=12000000")

	b.click("#tab-flames")
	b.click(`#waiters [data-key="main.scan"]`)
	Equal(t, "who held up scan", b.figures("#holders button"), "all=30000000 main.serve=30000000 main.get=30000000")
	b.click("#unzoom")
	b.click(`#holders [data-key="main.rebuild"]`)
	Equal(t, "whom rebuild held up", b.figures("#waiters button"), "all=80000000 main.put=80000000 main.add=80000000")
	b.click("#unzoom")
	b.click("#search")
	b.keys("scan")
	Contains(t, b.text(), "The search matches 30.0 ms")

	b.click("#tab-overview")
	b.click("#worst-0")
	b.hover("#lanes .chosen")
	Contains(t, b.eval(`document.getElementById("tip").innerText`),
		"waited for Store.mu#1 for 210 ms", "10.0 ms were hand-off", "main.serve", "main.put")

	b.click("#tab-chains")
	Equal(t, "roots", b.figures(`#chains [data-aspect="root"]`), "main.rebuild=80000000 (handoff)=2000000")

	b.open(Parse(t, "chunk end=1s\n1ms lost value=7"))
	Contains(t, b.text(), "Nobody waited", "Lost: 7 events", "Truncated")

	const odd = `</script><img src=x>`
	b.open(Parse(t,
		strings.NewReplacer("Store.mu", `"`+odd+`\x1b[2J"`, "stack=main.put:23",
			`stack="`+odd+`:23"`, "main.scan", "__proto__").Replace(story)))
	for _, name := range strings.Fields("overview tree flames timeline chains source") {
		b.click("#tab-" + name)
		Contains(t, b.text(), odd+`\x1b[2J`)
		Equal(t, "images on "+name, b.eval("String(document.images.length)"), "0")
	}
}
