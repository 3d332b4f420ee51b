package text_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/text"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

func dump(t *testing.T, trace Trace) string {
	var out strings.Builder
	Check(t, trace.Each(func(c *format.Chunk) { Check(t, text.Dump(&out, c)) }))
	return out.String()
}

func TestARecordingSurvivesTheTextForm(t *testing.T) {
	trace := Trace(Read(t, Path("testdata/v1.lct")))
	again := Parse(t, dump(t, trace))
	for _, by := range []string{
		"instance,waiter-stack,holder-stack,root-stack",
		"process,module,phase,mode,holder-goroutine,waiter-label:tenant",
	} {
		Equal(t, by, again.Rows(t, by), trace.Rows(t, by))
	}
	Equal(t, "totals", again.Totals(t), trace.Totals(t))
}

func TestErrorsNameTheLine(t *testing.T) {
	for source, why := range map[string]string{
		"":                                   "no chunks",
		"\n1ms explode":                      `line 2: unknown kind of event "explode"`,
		"soon enter":                         "neither a keyword nor a time",
		"1 enter lock=a g=1 colour=red":      `unknown field "colour"`,
		"1 enter lock=a g=bob":               `goroutine "bob"`,
		"1 enter g=1":                        "no such lock",
		"1 mark lock=a":                      "does not carry",
		"2 mark\n1 mark":                     "out of order",
		`1 mark text="open`:                  "bad quoted string",
		"frame f":                            "must follow a stack",
		strings.Repeat("x", 5000):            "over the limit",
		"chunk end=99999999999999999999":     "not a number in range",
		"chunk marker\n0 mark text=anything": "marker chunk has events",
	} {
		Fails(t, text.Parse(io.Discard, strings.NewReader(source)), why)
	}
}

func FuzzText(f *testing.F) {
	f.Add("chunk all final epoch=5\r\ngoroutine g id=3 creator=a.b:1 \"label:k y\"=\"\\x1b\"\n" +
		"lock l object=4 class=\"a b\" full\n" +
		"stack s\nframe a.f file=f.go line=3 package=a module=m version=v1\n" +
		"1ms contend lock=l g=g stack=s read # why\n2ms pause text=GC span=1 value=2")
	f.Fuzz(func(t *testing.T, source string) {
		var first bytes.Buffer
		if text.Parse(&first, strings.NewReader(source)) != nil {
			return
		}
		second := Parse(t, dump(t, first.Bytes()))
		Equal(t, "rows", second.Rows(t, "instance,holder-stack"), Trace(first.Bytes()).Rows(t, "instance,holder-stack"))
		Equal(t, "text", dump(t, Parse(t, dump(t, second))), dump(t, second))
	})
}
