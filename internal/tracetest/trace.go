// Package tracetest holds what the tests of several packages share.
package tracetest

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lcttrace/lcttrace/contention"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/names"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/text"
	"github.com/lcttrace/lcttrace/reader"
)

// A Trace is a trace in binary form.
type Trace []byte

// Parse converts the text form.
func Parse(t testing.TB, source string) Trace {
	t.Helper()
	var out bytes.Buffer
	Check(t, text.Parse(&out, strings.NewReader(source)))
	return out.Bytes()
}

// Record returns the trace of f.
func Record(t testing.TB, o contention.Options, f func()) Trace {
	t.Helper()
	var out bytes.Buffer
	o.Writer = &out
	Check(t, contention.Start(o))
	func() {
		defer func() { Check(t, contention.Stop()) }()
		f()
	}()
	return out.Bytes()
}

// Each visits the chunks, up to the first damage.
func (tr Trace) Each(visit func(*format.Chunk)) error {
	for r := reader.NewReader(bytes.NewReader(tr)); ; {
		c, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		visit(c)
	}
}

// Analyze analyses the trace, with locks named as they are without source.
func (tr Trace) Analyze(f query.Filter, observers ...query.Observer) (*query.Totals, error) {
	var namer names.Namer
	a := query.New(query.Options{Filter: f}, observers...)
	_ = tr.Each(namer.Survey) // the second pass meets the same error
	err := tr.Each(func(c *format.Chunk) {
		namer.Apply(c)
		a.Add(c)
	})
	a.Finish()
	return a.Totals(), err
}

// Totals returns the totals, and tells the observers.
func (tr Trace) Totals(t testing.TB, observers ...query.Observer) *query.Totals {
	t.Helper()
	totals, err := tr.Analyze(query.Filter{}, observers...)
	Check(t, err)
	return totals
}

// Count returns the number of events of one kind.
func (tr Trace) Count(t testing.TB, kind format.Kind) (n int) {
	t.Helper()
	Check(t, tr.Each(func(c *format.Chunk) {
		for _, e := range c.Events {
			if e.Kind == kind {
				n++
			}
		}
	}))
	return n
}

// Rows is waiting by the values of some aspects, with spaces between them and
// without import paths.
type Rows map[string]time.Duration

// Rows groups the waiting that passes the filter, if one is given.
func (tr Trace) Rows(t testing.TB, by string, filter ...query.Filter) Rows {
	t.Helper()
	tree := query.NewTree(query.By(by), query.Measure{})
	rows := Rows{}
	totals, err := tr.Analyze(append(filter, query.Filter{})[0], tree.Observer())
	Check(t, err)
	var sum int64
	for _, leaf := range tree.Root.Leaves() {
		keys := leaf.Keys()
		for i, key := range keys {
			if !strings.Contains(key, " /") { // a request's path stays
				key = key[strings.LastIndexByte(key, '/')+1:]
			}
			keys[i] = strings.TrimPrefix(key, "contention_test.")
		}
		rows[strings.Join(keys, " ")] += time.Duration(leaf.Nanos)
		sum += leaf.Nanos
	}
	if sum != totals.Nanos {
		t.Errorf("the rows by %s add up to %d, not to the total of %d", by, sum, totals.Nanos)
	}
	return rows
}

// Code returns the keys, sorted, of the rows that are not hand-off.
func (r Rows) Code() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r)), func(key string) bool {
		return strings.Contains(key, blame.Handoff.String())
	})
}
