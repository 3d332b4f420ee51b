// Package live analyses the recording of the program that it is linked into.
//
// One subscription feeds every [Watch], so all give a lock the same name. It runs
// on an output's goroutine: if it falls behind it loses chunks, counted as any
// other loss, and the program does not wait.
package live

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/lcttrace/lcttrace/internal/names"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/record"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/reader"
)

type hub struct {
	catchUp func()

	mu      record.Mutex
	chunk   format.Chunk
	namer   names.Namer
	watches map[*Watch]bool
}

var theHub = sync.OnceValue(func() *hub {
	h := &hub{watches: map[*Watch]bool{}}
	h.catchUp, _ = record.Get().Subscribe(h)
	return h
})

// Write takes one chunk.
func (h *hub) Write(data []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := format.Decode(data, &h.chunk); err != nil {
		return 0, err
	}
	h.namer.Live(&h.chunk)
	for w := range h.watches {
		w.analysis.Add(&h.chunk)
	}
	return len(data), nil
}

// A Watch is an analysis of what is recorded from its start on.
type Watch struct{ analysis *query.Analysis }

// Start begins a Watch.
func Start(observers ...query.Observer) *Watch {
	h := theHub()
	w := &Watch{query.New(query.Options{Live: true}, observers...)}
	h.catchUp()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.watches[w] = true
	return w
}

// Read brings the observers up to date, and keeps them still during read.
func (w *Watch) Read(read func(*query.Analysis)) {
	h := theHub()
	h.catchUp()
	h.mu.Lock()
	defer h.mu.Unlock()
	read(w.analysis)
}

// Finish ends the Watch. Waits that are open count up to now.
func (w *Watch) Finish() (totals *query.Totals) {
	w.Read(func(a *query.Analysis) {
		delete(theHub().watches, w)
		a.Cut()
		totals = a.Totals()
	})
	return totals
}

// Recent is the chunks that the recorder has in memory, as a [query.Source].
type Recent struct{}

// Analyze analyses them.
func (Recent) Analyze(f query.Filter, observers ...query.Observer) (*query.Totals, error) {
	var snapshot bytes.Buffer
	if err := record.Get().Snapshot(&snapshot); err != nil {
		return nil, err
	}
	h := theHub()
	a := query.New(query.Options{Filter: f}, observers...)
	for r := reader.NewReader(&snapshot); ; {
		c, err := r.Next()
		if errors.Is(err, io.EOF) {
			a.Finish()
			return a.Totals(), nil
		} else if err != nil {
			return nil, err
		}
		h.mu.Lock()
		h.namer.Apply(c)
		h.mu.Unlock()
		a.Add(c)
	}
}
