// Package files analyses what a command is given as one trace whose locks have names.
package files

import (
	"github.com/lcttrace/lcttrace/internal/names"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/input"
)

// A Trace is a query.Source. It can be analysed any number of times.
type Trace struct {
	*input.Trace
	namer names.Namer
}

// Open checks the inputs, and surveys their locks. source may be nil. The caller
// must close the result.
func Open(args []string, o input.Options, source names.Source) (*Trace, error) {
	t := &Trace{namer: names.Namer{Source: source}}
	var err error
	t.Trace, err = input.Open(args, o, t.namer.Survey)
	return t, err
}

// Named passes each chunk to visit with a class for each lock.
func (t *Trace) Named(visit func(*format.Chunk) error) error {
	return t.Each(func(c *format.Chunk) error {
		t.namer.Apply(c)
		return visit(c)
	})
}

// Analyze runs the analysis over the whole trace.
func (t *Trace) Analyze(f query.Filter, observers ...query.Observer) (*query.Totals, error) {
	a := query.New(query.Options{Filter: f, Origin: t.Origin, Fleet: t.Streams > 1}, observers...)
	err := t.Named(func(c *format.Chunk) error {
		a.Add(c)
		return nil
	})
	a.Finish()
	totals := a.Totals()
	totals.Truncated = totals.Truncated || t.Damaged
	return totals, err
}
