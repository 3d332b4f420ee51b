package buffer

import (
	"sync/atomic"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A RequestID is a serial number above the place of the request's kind; 0 for none.
type RequestID uint32

const (
	kindBits = 9
	maxKinds = 1 << kindBits / 2 // so that the table is at most half full

	// otherKinds is the name of the requests whose own came after maxKinds others.
	otherKinds = "(other)"

	maxRequestName = 200
)

// Serial tells a request from the others of its time.
func (id RequestID) Serial() uint32 { return uint32(id) >> kindBits }

// A requestTable counts requests by kind. A busy server has too many for an event each.
type requestTable struct {
	kinds  [1 << kindBits]atomic.Pointer[requestKind]
	count  atomic.Int32
	serial atomic.Uint32
	all    gauge
}

type requestKind struct {
	name    string
	running gauge
	buckets [format.LatencyBuckets]struct{ count, nanos atomic.Int64 }
}

// A gauge counts the requests that are running, and the most that have been at once.
type gauge struct{ now, peak atomic.Int64 }

//go:norace
func (g *gauge) add(n int64) {
	if now := g.now.Add(n); now > g.peak.Load() {
		g.peak.Store(now)
	}
}

// place returns where the kind called name is, which it adds if it is new.
//
//go:norace
func (t *requestTable) place(name string) uint32 {
	name = name[:min(len(name), maxRequestName)]
	for i := hashText(0, name); ; i++ {
		i %= uint32(len(t.kinds))
		switch kind := t.kinds[i].Load(); {
		case kind == nil && name != otherKinds && t.count.Load() >= maxKinds:
			return t.place(otherKinds)
		case kind == nil && t.kinds[i].CompareAndSwap(nil, &requestKind{name: rt.Clone(name)}):
			t.count.Add(1)
			return i
		case t.kinds[i].Load().name == name:
			return i
		}
	}
}

//go:norace
func (t *requestTable) kind(id RequestID) *requestKind { return t.kinds[id%(1<<kindBits)].Load() }

// BeginRequest counts a request as running.
//
//go:norace
func (s *Set) BeginRequest(name string) RequestID {
	t := &s.requests
	serial := max(t.serial.Add(1)<<kindBits, 1<<kindBits)
	id := RequestID(serial | t.place(name))
	t.kind(id).running.add(1)
	t.all.add(1)
	return id
}

// RenameRequest returns the ID that a running request has under another name.
//
//go:norace
func (s *Set) RenameRequest(id RequestID, name string) RequestID {
	t := &s.requests
	t.kind(id).running.add(-1)
	id = RequestID(id.Serial()<<kindBits | t.place(name))
	t.kind(id).running.add(1)
	return id
}

// EndRequest ends a request as count of them, which took so many goroutines nanos in all.
//
//go:norace
func (s *Set) EndRequest(id RequestID, count, goroutines, nanos int64) {
	t := &s.requests
	kind := t.kind(id)
	for _, g := range [...]*gauge{&kind.running, &t.all} {
		if goroutines > 1 {
			g.add(goroutines - 1)
		}
		g.add(-goroutines)
	}
	if count > 0 {
		b := &kind.buckets[format.LatencyBucket(nanos/count)]
		b.nanos.Add(nanos)
		b.count.Add(count)
		s.Touch()
	}
}

// RequestName returns the name of a request's kind.
//
//go:norace
func (s *Set) RequestName(id RequestID) string {
	rt.Hide()
	defer rt.Show()
	return s.requests.kind(id).name
}

// Requests returns notes, without times, on those that have ended since the last call.
//
//go:norace
func (s *Set) Requests() (notes []Note) {
	t := &s.requests
	for i := 0; i < len(t.kinds) && t.count.Load() > 0; i++ {
		kind := t.kinds[i].Load()
		if kind == nil {
			continue
		}
		before := len(notes)
		for j := range kind.buckets {
			if b := &kind.buckets[j]; b.count.Load() > 0 {
				count := b.count.Swap(0)
				nanos := time.Duration(b.nanos.Swap(0))
				notes = append(notes, Note{Kind: format.Requests, Text: kind.name, Value: count, Span: nanos})
			}
		}
		if len(notes) > before {
			notes = append(notes, kind.running.note(kind.name))
		}
	}
	if notes != nil {
		notes = append(notes, t.all.note(""))
	}
	return notes
}

//go:norace
func (g *gauge) note(name string) Note {
	return Note{Kind: format.Peak, Text: name, Value: max(g.peak.Swap(g.now.Load()), 1)}
}
