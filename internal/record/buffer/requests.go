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

// Kind returns what id has in common with the others of its name. It is 0 only if id is.
func (id RequestID) Kind() RequestID { return min(id, 1) * (id%(1<<kindBits) + 1) }

// Anonymous returns an ID that has the name of id, and the serial number 1.
//
//go:norace
func (id RequestID) Anonymous() RequestID { return 1<<kindBits | id%(1<<kindBits) }

// A requestTable counts requests by kind. A busy server has too many for an event each.
type requestTable struct {
	kinds  [1 << kindBits]atomic.Pointer[requestKind]
	count  atomic.Int32
	serial atomic.Uint32
	all    gauge // of those that are work
}

// A RequestName is that of a kind. It has two parts so that a router need not join them.
type RequestName struct {
	Method, Text string
	Aside        bool // such requests are no work of their own: they are parts of others, or streams
}

type requestKind struct {
	name    RequestName
	text    string // the two parts together
	running gauge

	// Those that have an event of their own are counted apart, so that a reader can leave these counts out.
	counted, finished buckets
}

type buckets [format.LatencyBuckets]struct{ count, nanos atomic.Int64 }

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
func (t *requestTable) place(name RequestName) uint32 {
	name.Text = name.Text[:min(len(name.Text), maxRequestName)]
	for i := hashText(hashText(0, name.Method), name.Text); ; i++ {
		i %= uint32(len(t.kinds))
		switch kind := t.kinds[i].Load(); {
		case kind == nil && name.Text != otherKinds && t.count.Load() >= maxKinds:
			return t.place(RequestName{Text: otherKinds, Aside: name.Aside})
		case kind == nil && t.kinds[i].CompareAndSwap(nil, newKind(name)):
			t.count.Add(1)
			return i
		case t.kinds[i].Load().is(&name):
			return i
		}
	}
}

//go:norace
func newKind(name RequestName) *requestKind {
	kind := &requestKind{name: RequestName{rt.Clone(name.Method), rt.Clone(name.Text), name.Aside}}
	kind.text = kind.name.Text
	if name.Method != "" {
		kind.text = rt.Clone(name.Method + " " + name.Text)
	}
	return kind
}

//go:norace
func (k *requestKind) is(name *RequestName) bool {
	return k.name.Text == name.Text && k.name.Method == name.Method && k.name.Aside == name.Aside
}

//go:norace
func (t *requestTable) kind(id RequestID) *requestKind { return t.kinds[id%(1<<kindBits)].Load() }

// BeginRequest counts a request as running.
//
//go:norace
func (s *Set) BeginRequest(name RequestName) RequestID {
	t := &s.requests
	serial := max(t.serial.Add(1)<<kindBits, 1<<kindBits)
	id := RequestID(serial | t.place(name))
	t.kind(id).running.add(1)
	if !name.Aside {
		t.all.add(1)
	}
	return id
}

// RenameRequest returns the ID that a running request has under another name.
//
//go:norace
func (s *Set) RenameRequest(id RequestID, name RequestName) RequestID {
	t := &s.requests
	t.kind(id).running.add(-1)
	id = RequestID(id.Serial()<<kindBits | t.place(name))
	t.kind(id).running.add(1)
	return id
}

// RenameStream is RenameRequest for one that has turned out to be a stream.
//
//go:norace
func (s *Set) RenameStream(id RequestID) RequestID {
	return s.RenameRequest(id, RequestName{Text: s.requests.kind(id).text + format.StreamSuffix, Aside: true})
}

// LeaveWork takes a running request out of the count of those that run at once.
//
//go:norace
func (s *Set) LeaveWork() { s.requests.all.add(-1) }

// IsAside reports whether a request is no work of its own.
//
//go:norace
func (s *Set) IsAside(id RequestID) bool { return s.requests.kind(id).name.Aside }

// A RequestEnd says that a request ends as Count of them, which took so many goroutines Nanos in all.
type RequestEnd struct {
	Count, Goroutines, Nanos int64
	IsWork                   bool // it is still in the count of those that run at once
	HasFinish                bool // it has covered a tick, and so has an event that stands for just itself
}

// EndRequest ends a request.
//
//go:norace
func (s *Set) EndRequest(id RequestID, end RequestEnd) {
	t := &s.requests
	kind := t.kind(id)
	kind.running.end(end.Goroutines)
	if end.IsWork {
		t.all.end(end.Goroutines)
	}
	if end.Count == 0 {
		return
	}
	latency := end.Nanos / end.Count
	b := &kind.counted[format.LatencyBucket(latency)]
	if end.HasFinish {
		b = &kind.finished[format.LatencyBucket(latency)]
	}
	b.nanos.Add(end.Nanos)
	b.count.Add(end.Count)
	s.Touch()
}

// slowestKept is how many requests of a kind keep their IDs in a chunk, and more if slower ones come later.
const slowestKept = 250

// IsSlow reports whether a request that has just ended is among the slowest of its kind in this chunk.
//
//go:norace
func (s *Set) IsSlow(id RequestID, latency int64) bool {
	finished := &s.requests.kind(id).finished
	var asSlow int64
	for i := format.LatencyBucket(latency); i < len(finished) && asSlow <= slowestKept; i++ {
		asSlow += finished[i].count.Load()
	}
	return asSlow <= slowestKept
}

// end ends a request that has been counted once, and has kept so many goroutines busy.
//
//go:norace
func (g *gauge) end(goroutines int64) {
	if goroutines > 1 {
		g.add(goroutines - 1)
	}
	g.add(-goroutines)
}

// RequestName returns the name of a request's kind.
//
//go:norace
func (s *Set) RequestName(id RequestID) string {
	rt.Hide()
	defer rt.Show()
	return s.requests.kind(id).text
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
		n := Note{Kind: format.Requests, Text: kind.text}
		if kind.name.Aside {
			n.Flags = format.Aside
		}
		notes = kind.counted.appendNotes(notes, n)
		n.Flags |= format.Weighted
		notes = kind.finished.appendNotes(notes, n)
		if len(notes) > before {
			notes = append(notes, kind.running.note(kind.text))
		}
	}
	if notes != nil {
		notes = append(notes, t.all.note(""))
	}
	return notes
}

// appendNotes empties the buckets into notes like n.
//
//go:norace
func (bs *buckets) appendNotes(notes []Note, n Note) []Note {
	for i := range bs {
		if b := &bs[i]; b.count.Load() > 0 {
			n.Value = b.count.Swap(0)
			n.Span = time.Duration(b.nanos.Swap(0))
			notes = append(notes, n)
		}
	}
	return notes
}

//go:norace
func (g *gauge) note(name string) Note {
	return Note{Kind: format.Peak, Text: name, Value: max(g.peak.Swap(g.now.Load()), 1)}
}
