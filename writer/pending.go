package writer

import (
	"sync/atomic"

	"github.com/lcttrace/lcttrace/internal/record/rt"
)

// A Pending is the place where a wait is on show while it lasts.
type Pending struct {
	record Record
	state  uint32 // counts up through vacant, filling, open, vacant...
	_      [rt.CacheLine - 88]byte
}

const (
	vacant, filling, open = 0, 1, 2
	phases                = 4

	firstPage = 1024 // slots; each further page has four times as many
	probes    = 4
)

// pendings is a table hashed by goroutine, so that waiters share no line. It
// has room for about 350,000. Waits beyond that show only once they end.
type pendings [5]atomic.Pointer[[]Pending]

// Begin shows the wait r to every flush until [Pending.End]. The result may be
// nil, on which End does nothing.
//
//go:norace
func (w *Writer) Begin(r *Record) *Pending {
	for level := range w.pending {
		page := w.pending[level].Load()
		if page == nil {
			fresh := make([]Pending, firstPage<<(2*level))
			w.pending[level].CompareAndSwap(nil, &fresh)
			page = w.pending[level].Load()
		}
		for i := range uint64(probes) {
			p := &(*page)[(uint64(r.Goroutine)+i*257)&uint64(len(*page)-1)]
			if s := atomic.LoadUint32(&p.state); s%phases == vacant && atomic.CompareAndSwapUint32(&p.state, s, s+filling) {
				p.record = *r
				rt.Publish(&p.state, s+open)
				w.touch()
				return p
			}
		}
	}
	return nil
}

// End withdraws the wait. Its record, if there is to be one, must have been
// put first, so that no flush misses both.
//
//go:norace
func (p *Pending) End() {
	if p != nil {
		rt.Publish(&p.state, p.state+phases-open)
	}
}

// scan appends the waits that are open.
//
//go:norace
func (t *pendings) scan(records []Record) []Record {
	for level := range t {
		page := t[level].Load()
		if page == nil {
			break
		}
		for i := range *page {
			p := &(*page)[i]
			if s := atomic.LoadUint32(&p.state); s%phases == open {
				// The copy is whole if the state has not moved on.
				if r := p.record; atomic.CompareAndSwapUint32(&p.state, s, s) {
					records = append(records, r)
				}
			}
		}
	}
	return records
}
