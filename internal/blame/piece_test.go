package blame_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

func pieces(t *testing.T, trace string, f query.Filter) (spelled []string) {
	_, err := Parse(t, trace).Analyze(f, query.Observer{Wait: func(w *blame.Wait) {
		for _, p := range w.Pieces() {
			text := fmt.Sprintf("%d-%d %s<%s", p.Start/1e6, p.End/1e6, p.Holder.Name(), p.Root.Name())
			if p.Weight != 1 {
				text += fmt.Sprint(" x", p.Weight)
			}
			spelled = append(spelled, text)
		}
	}})
	Check(t, err)
	return spelled
}

func TestPiecesAreInOrderAndCoverTheWait(t *testing.T) {
	Equal(t, "a chain", pieces(t, chain, query.Filter{Lock: "outer"}), []string{
		"0-10 middle<middle",
		"10-40 middle<culprit",
		"40-42 middle<(handoff)",
		"42-50 middle<middle",
		"50-51 (handoff)<(handoff)",
	})
	part := query.Filter{Lock: "outer", From: 20e6, To: 41e6, Function: "culprit"}
	Equal(t, "a part of it", pieces(t, chain, part), []string{"20-40 middle<culprit"})
	Equal(t, "readers, after a loss", pieces(t, `
		0ms contend lock=rw g=3 stack=w
		5ms lost span=5ms value=1
		40ms release lock=rw g=1 stack=short read
		100ms release lock=rw g=2 stack=long read
		100ms enter lock=rw g=3`, query.Filter{}), []string{
		"0-10 (unknown)<(unknown)",
		"10-40 short<short x0.5",
		"10-40 long<long x0.5",
		"40-100 long<long",
	})
}

// files returns a stream of four files, each with one wait of 10 ms.
func files(t *testing.T, ending string) (files []Trace) {
	var text strings.Builder
	for i := range 4 {
		fmt.Fprintf(&text, "chunk index=%d\n%[1]d10ms contend lock=mu g=2 stack=w\n", i)
		fmt.Fprintf(&text, "%d20ms release lock=mu g=1 stack=h\n%[1]d20ms enter lock=mu g=2\n", i)
		fmt.Fprintf(&text, "chunk index=%d marker %s\n", i, ending)
	}
	var file Trace
	Check(t, Parse(t, text.String()).Each(func(c *format.Chunk) {
		file = format.Append(file, c)
		if c.Marker {
			files = append(files, file)
			file = nil
		}
	}))
	return files
}

func TestFilesThatAreMissingOrRepeated(t *testing.T) {
	for _, c := range []struct {
		name, ending string
		order        []int
		waits, lost  int64
	}{
		{"all of them", "final rotated", []int{0, 1, 2, 3}, 4, 0},
		{"a gap", "final rotated", []int{0, 1, 3}, 3, 3},
		{"a wider gap", "final rotated", []int{0, 3}, 2, 6},
		{"retention", "final rotated", []int{2, 3}, 2, 0},
		{"the dumps of a flight recorder", "final", []int{0, 3}, 2, 0},
		{"one again", "final rotated", []int{0, 0, 1}, 2, 0},
		{"one early and again", "final rotated", []int{1, 0, 1}, 2, 0},
		{"and the next after it", "final rotated", []int{1, 0, 1, 2}, 3, 0},
		{"one late", "final rotated", []int{0, 2, 3, 1}, 4, 0},
		{"backwards, twice", "final rotated", []int{3, 2, 1, 0, 3, 2, 1, 0}, 4, 0},
	} {
		all := files(t, c.ending)
		var trace Trace
		for _, i := range c.order {
			trace = slices.Concat(trace, all[i])
		}
		totals := trace.Totals(t)
		Equal(t, c.name+": waiting and loss", []int64{totals.Nanos, totals.Lost}, []int64{c.waits * 10e6, c.lost})
		Equal(t, c.name+": truncated", totals.Truncated, c.lost > 0)
	}
}
