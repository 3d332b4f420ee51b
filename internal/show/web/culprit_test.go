package web_test

import (
	"fmt"
	"strings"

	"github.com/lcttrace/lcttrace/internal/query"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// tenants has 400 of them wait in each of 40 rounds, for one that never waits itself, and that waits for another lock.
func tenants(b tab) Trace {
	const waiters, blocker, inner = 400, 1000, 1001
	lines := []string{"chunk causes final"}
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for g := 1; g <= waiters; g++ {
		add("goroutine %d label:tenant=t%[1]d", g)
	}
	add("goroutine %d label:tenant=blocker", blocker)
	for start := 0; start < 4e6; start += 1e5 {
		for g := 1; g <= waiters; g++ {
			add("%dus contend lock=mu g=%d stack=main.get:1", start+g, g)
		}
		add("%dus contend lock=inner g=%d stack=main.block:5", start+1000, blocker)
		add("%dus release lock=inner g=%d stack=main.deep:9", start+9000, inner)
		add("%dus enter lock=inner g=%d", start+9000, blocker)
		add("%dus release lock=mu g=%d stack=main.block:7", start+10_000, blocker)
		for g := 1; g <= waiters; g++ {
			add("%dus enter lock=mu g=%d", start+10_000+10*(g-1), g)
			add("%dus release lock=mu g=%d stack=main.get:2", start+10_000+10*g, g)
		}
	}
	return Parse(b, strings.Join(lines, "\n"))
}

func aHolderAmongMany(b tab) {
	b.open(tenants(b))
	b.choose("tab=tree&lock=mu&by=holder-label:tenant")
	Equal(b, "the first tenant", b.shown("#tree td.code")[0], "blocker")

	b.choose("tab=timeline&lock=mu")
	Equal(b, "the first lane", b.shown("#lanes g:first-of-type > text"),
		[]string{"goroutine 1000", "holds, and waits for inner"})
	const colour = `getComputedStyle(document.querySelector("#lanes %s")).fill`
	if waiting := b.eval(fmt.Sprintf(colour, ".wait")); waiting == b.eval(fmt.Sprintf(colour, ".part")) {
		b.Errorf("the holder is %s, like the waiters", waiting)
	}

	b.choose("tab=tree")
	for _, level := range b.shown("#add-level option")[1:] {
		_, err := query.ParseAspect(level)
		Check(b, err)
	}
}

func aHang(b tab) {
	b.open(Parse(b, `chunk end=20s final all
		1ms enter lock=a g=5 stack=main.warm:1
		2ms contend lock=a g=6 stack=main.warm:1
		15s release lock=a g=5 stack=main.warm:2
		15s enter lock=a g=6
		15001ms release lock=a g=6 stack=main.warm:2
		18001ms enter lock=a g=1 stack=main.ab:5
		18002ms enter lock=b g=2 stack=main.ba:15
		18003ms contend lock=b g=1 stack=main.ab:6
		18004ms contend lock=a g=2 stack=main.ba:16`))
	Contains(b, b.shown("#worst tbody tr")[0], "2.00 s still waiting")
	b.choose("tab=timeline&lock=a")
	Equal(b, "lanes", b.shown("#lanes g > text"), []string{"goroutine 1", "holds, and waits for b", "goroutine 2"})
	b.hover("#lanes .chosen")
	Contains(b, b.shown("#tip")[0], "It still waited as the trace ended")
}

func lengths(b tab) {
	trace := Parse(b, `chunk end=1024ms final
		100ms contend lock=mu g=2 stack=main.get:12
		400ms release lock=mu g=1 stack=main.flush:23
		400ms enter lock=mu g=2
		600ms contend lock=hot g=2 stack=main.get:13
		602ms release lock=hot g=1 stack=main.flush:24 thinned
		602ms enter lock=hot g=2 span=100us thinned weighted`)
	for _, address := range []string{b.save(trace, withSource), b.serve(trace)} {
		b.visit(address)
		b.choose("from=200000000&to=320000000")
		Contains(b, b.shown("#worst tbody td")[0], "300 ms cut: 120 ms in the range")
		b.click("#worst-0")
		for bar, verb := range map[string]string{".wait": "waited for", ".hold": "held"} {
			b.hover("#lanes " + bar)
			Contains(b, b.shown("#tip")[0], verb+" mu#1 for 300 ms", "The range cuts it, and has 120 ms of it")
		}
		Equal(b, "marks", b.shown("#lanes .cut"), []string{"«", "»", "«", "»"})

		b.choose("lock=hot")
		Equal(b, "a thinned wait in the table", b.shown("#worst tbody td")[0], "100 µs")
		b.click("#worst-0")
		b.hover("#lanes .chosen")
		Contains(b, b.shown("#tip")[0], "waited for hot#2 for 100 µs", "It stands for about 20 such waits")
	}
}

func fullNames(b tab) {
	const name = "example.com/shop/store.(*DB).flush"
	b.open(Parse(b, strings.ReplaceAll(twoStalls, "main.flush", name)))
	b.choose("tab=flames&q=" + name)
	Equal(b, "frames", b.shown(".flame .match"), []string{"store.(*DB).flush"})
	b.choose("find=" + name)
	Equal(b, "locks", b.shown("#locks td:first-child button"), []string{"mu"})
}

// isInView reports whether an element can be seen without scrolling up or down.
func (b tab) isInView(selector string) bool {
	const script = `(r => String(r.top >= 0 && r.bottom <= innerHeight))
		(document.querySelector(%q).getBoundingClientRect())`
	return b.eval(fmt.Sprintf(script, selector)) == "true"
}

func sourceLinks(b tab) {
	b.visit(b.save(Parse(b, `chunk end=1s final causes
		100ms contend lock=mu g=2 stack=main.get:12
		200ms activity lock=mu g=1 stack=main.flush:20 holder=main.flush:390 text=running span=100ms
		600ms activity lock=mu g=1 stack=main.flush:200 holder=main.flush:390 text=syscall span=400ms
		600ms release lock=mu g=1 stack=main.flush:390
		600ms enter lock=mu g=2
		900ms activity lock=db g=9 stack=main.hog:80 holder=main.hog:81 text=network span=100ms
		900ms activity lock=tx g=7 stack=main.charge:38,main.withTx:34 holder=main.finish:24 text=sleep span=50ms
		900ms returned lock=tx g=7 stack=main.finish:24 text=pool span=50ms
		900ms queued lock=tx g=8 stack=main.withTx:30 text=pool span=50ms
		900ms returned lock=db g=9 stack=main.hog:81 text=pool span=100ms
		900ms queued lock=db g=10 stack=main.ask:90 text=pool span=100ms`), numbered))
	b.click("#verdict-source")
	Equal(b, "the line", b.shown(".aimed"), []string{"400 msin a system call200step200()"})
	Equal(b, "it is in view", b.isInView(".aimed"), true)
	Contains(b, b.text(), "100 ms are in lines that are left out")
	b.choose("tab=source")
	Contains(b, b.text(), "100 ms of waiting for db", "main.hog main.go:81")
	b.choose("tab=source&lock=tx&at=top")
	Equal(b, "what a helper is charged with", b.count(".listing .hot"), 0)
	Equal(b, "the cause, in another function", b.shown(".aimed"), []string{"50.0 ms asleep main.charge main.go:38"})
}

// faults lists text that has too little contrast with what lies behind it, and labels of time that overlap.
const faults = `(() => {
	const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
	function brightness(colours) {
		for (const colour of colours) {
			canvas.fillStyle = colour;
			canvas.fillRect(0, 0, 1, 1);
		}
		const linear = n => n <= 10 ? n / 3295 : ((n / 255 + 0.055) / 1.055) ** 2.4;
		const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(linear);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	}
	const behind = e => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
	const found = [];
	for (const e of document.querySelectorAll("#page *")) {
		if ([...e.childNodes].some(n => n.nodeType === 3 && n.data.trim())) {
			const style = getComputedStyle(e);
			const box = e.matches("text:not(.caption)") && e.closest(".node")?.querySelector("rect");
			const back = [...behind(e), box ? getComputedStyle(box).fill : "transparent"];
			const ratio = brightness([...back, e.matches("text") ? style.fill : style.color]) / brightness(back);
			if (Math.max(ratio, 1 / ratio) < 4.5 || style.opacity < 1) {
				found.push(e.textContent + ": " + ratio);
			}
		}
	}
	const times = [...document.querySelectorAll(".time")].map(e => [e, e.getBoundingClientRect()]);
	for (const [i, [e, a]] of times.entries()) {
		if (times.slice(0, i).some(([, b]) => a.top === b.top && a.left < b.right)) {
			found.push(e.textContent + " overlaps");
		}
	}
	return found.join("; ");
})()`

func legibility(b tab) {
	for _, trace := range []Trace{shopTrace(b.T), service(b)} {
		b.open(trace)
		for _, theme := range []string{"light", "dark"} {
			for _, name := range strings.Fields("overview tree flames timeline chains source requests") {
				b.choose("q=main&theme=" + theme + "&tab=" + name)
				Equal(b, theme+" "+name, b.eval(faults), "")
			}
		}
	}
	b.open(shopTrace(b.T))
	b.choose("tab=requests")
	Contains(b, b.text(), "1 request,")
	Check(b, b.resize(700, usualHeight))
	Eventually(b, "a narrow window", func() bool { return b.number("innerWidth") < 800 })
	b.choose("")
	Equal(b, "a narrow chart", b.eval(faults), "")
	const overhang = `document.querySelector("#locks .under").getBoundingClientRect().right -
		locks.parentNode.getBoundingClientRect().right`
	Equal(b, "a cause can be read without scrolling", b.number(overhang) <= 0, true)
}
