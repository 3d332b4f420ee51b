package web_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/report"
	"github.com/lcttrace/lcttrace/internal/show/web"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// A tab is a page in headless Chromium.
type tab struct {
	*testing.T
	ctx context.Context
}

func launch(t *testing.T, options ...chromedp.ExecAllocatorOption) tab {
	options = slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(Needs(t, "chromium")),
		chromedp.WindowSize(1300, 1200),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}, options)
	ctx, giveUp := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(giveUp)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(closeBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return tab{t, ctx}
}

// browse returns a tab whose console must stay empty.
func browse(t *testing.T) tab {
	b := launch(t, chromedp.DisableGPU)
	console := chromedp.Console(b.ctx)
	t.Cleanup(func() {
		b.eval(`console.log("over") ?? ""`)
		for m, err := range console {
			Check(t, err)
			if m.Text == "over" {
				break
			}
			t.Errorf("on the console: %s", m.Text)
		}
	})
	return b
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	Check(b, chromedp.Do(b.ctx, actions...))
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
	b.do(chromedp.Navigate(address))
	b.settle()
}

// settle waits for the page to have been drawn.
func (b tab) settle() { b.do(chromedp.WaitReady(chromedp.CSS(`#page[aria-busy="false"]`))) }

// choose changes the state as a link would.
func (b tab) choose(fragment string) {
	const script = `history.pushState(null, "", %q), dispatchEvent(new PopStateEvent("popstate")), ""`
	b.eval(fmt.Sprintf(script, "#"+fragment))
	b.settle()
}

func (b tab) click(selector string) {
	b.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
	b.settle()
}

func (b tab) eval(script string) string {
	b.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script))
	Check(b, err)
	return result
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

// point returns the point that lies a fraction of the way across an element.
func (b tab) point(selector string, across float64) (x, y float64) {
	box, err := chromedp.Run(b.ctx,
		chromedp.Evaluate[[4]float64](fmt.Sprintf(
			`(r => [r.x, r.y, r.width, r.height])(document.querySelector(%q).getBoundingClientRect())`, selector)))
	Check(b, err)
	return box[0] + across*box[2], box[1] + box[3]/2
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

func TestThePageInChromium(t *testing.T) {
	b := browse(t)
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
	b.do(chromedp.KeyEvent("\x1b"))
	Equal(t, "after Escape", b.figures("#total, #waits, #wall"), whole)

	x0, y := b.point("#chart", 0.6)
	x1, _ := b.point("#chart", 0.95)
	b.do(chromedp.DragAndDropXY(x0, y, x1, y))
	Equal(t, "a dragged range", b.figures("#total, #locks tbody tr"), "total=30000000 Store.mu=30000000")
	b.do(chromedp.Reload(), chromedp.WaitVisible(chromedp.CSS("h1")))
	Equal(t, "the same after a reload", b.figures("#total"), "total=30000000")
	b.click("#clear-range")

	b.do(chromedp.KeyEvent("2"))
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
	b.do(chromedp.KeyEvent("scan"))
	Contains(t, b.text(), "The search matches 30.0 ms")

	b.click("#tab-overview")
	b.click("#worst-0")
	x, y := b.point("#lanes .chosen", 0.5)
	b.do(chromedp.MouseEvent("mouseMoved", x, y))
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
