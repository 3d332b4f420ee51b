package blame_test

import (
	"io"
	"math/rand/v2"
	"testing"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/hang"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/export"
	"github.com/lcttrace/lcttrace/internal/show/report"
	"github.com/lcttrace/lcttrace/internal/show/term"
	"github.com/lcttrace/lcttrace/internal/show/web"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

const cast = `
	goroutine 2 request=get serial=1
	0 release lock=a g=1 stack=p.one text=""
	0 release lock=a#2 g=2 stack=p.two
	0 release lock=b g=3 stack=p.three
	0 release lock=c g=4
	0 mark text=x
	0 mark text=running
	0 mark text=runnable
	0 mark text=lock
	0 mark text=select
	0 mark text=WaitGroup
	0 mark text=coroutine
	0 mark text=pool
	0 mark text=backlog`

// arbitrary makes valid chunks, of events in no sensible order, from any bytes.
func arbitrary(t *testing.T, data []byte) (trace Trace) {
	var c format.Chunk
	Check(t, format.Decode(Parse(t, cast), &c))
	c.Events = nil
	c.Final = false
	c.Causes, c.Paths, c.Graph = true, true, true
	finish := func() {
		Check(t, c.Validate())
		trace = format.Append(trace, &c)
		c.Before += uint64(len(c.Events))
		c.Start = c.End
		c.Events = nil
	}
	for ; len(data) >= 5; data = data[5:] {
		kind := format.Kind(data[0] % 32)
		who := uint32(data[1])
		flags := data[2]
		step := data[3]
		span := data[4]
		if kind == 0 || kind >= format.NumKinds {
			finish()
			c.Index += uint64(who % 3)
			c.Stream = ids.Stream(1 + step%2)
			c.All = flags&1 != 0
			c.Final = flags&2 != 0
			c.Graph = flags&64 == 0
			c.Sleeps = flags&128 != 0
			c.MinWait = int64(span % 4)
			for i := range c.Locks[1:] {
				c.Locks[i+1].Full = flags&(4<<i) == 0
			}
			continue
		}
		c.End += int64(step%8) << (step / 8)
		e := format.Event{
			Kind:  kind,
			Time:  c.End,
			Flags: format.Flags(flags%32) | format.Flags(data[0]/32%4)<<6<<(data[0]/128*2),
			Span:  int64(span%8) << (span / 8),
			Value: int64(flags / 32),
		}
		spec := format.Specs[kind]
		refer(&e.Lock, spec.Lock, 1+who%4)
		refer(&e.Goroutine, spec.Goroutine, 1+who/4%4)
		refer(&e.Stack, spec.Stack, who/16%4)
		refer(&e.Holder, spec.Holder, who/8%4)
		refer(&e.Text, spec.Text, uint32(step^span)%uint32(len(c.Texts)))
		if spec.Waker {
			e.Waker = ids.Goroutine(who / 32 % 6)
		}
		if kind == format.Span && who&128 != 0 {
			e.Lock = 0
		}
		c.Events = append(c.Events, e)
	}
	finish()
	return trace
}

func refer[R ~uint32](ref *R, carried bool, to uint32) {
	if carried {
		*ref = R(to)
	}
}

func FuzzAnalysis(f *testing.F) {
	f.Add([]byte("\x01\x10\x00\x09\x00\x03\x24\x00\x51\x00\x02\x10\x00\x09\x00"))
	f.Add([]byte(
		"\x00\x01\x01\x00\x00\x02\x10\x00\x09\x00\x02\x25\x01\x09\x00\x01\x11\x00\x09\x00\x01\x24\x00\x09\x00"))
	random := rand.NewChaCha8([32]byte{})
	for i := range 200 {
		data := make([]byte, 5*i)
		_, _ = random.Read(data)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		trace := arbitrary(t, data)
		waits := explain.NewCollector()
		holds := explain.NewHoldCollector()
		var hangs hang.Collector
		chrome := export.NewChrome(io.Discard)
		totals := trace.Totals(t, waits.Observer(), holds.Observer(),
			hangs.Observer(), chrome.Observer(), query.Observer{
				Wait: func(w *blame.Wait) {
					left := w.Nanos
					for _, s := range w.Shares {
						left -= s.Nanos
						if s.Nanos <= 0 {
							t.Errorf("a share of %d ns", s.Nanos)
						}
					}
					Equal(t, "what the shares leave of a wait", left, 0)
				},
			})
		waits.Overview(totals)
		holds.Locks(totals)
		report.Deadlocks{Report: hangs.Report(totals)}.Print(new(term.Page))
		trace.Rows(t, "root-goroutine,instance,phase")
		trace.Rows(t, "holder", query.Filter{From: 5, To: 5000, Function: "two"})
		if len(data)%16 == 1 { // it is slow
			_, err := web.Write(io.Discard, trace, web.Options{})
			Check(t, err)
		}
	})
}
