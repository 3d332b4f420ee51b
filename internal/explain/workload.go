package explain

import (
	"iter"
	"time"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Work is the requests of one kind, or of all, as the recorder counted them.
type Work struct {
	Count, Nanos int64
	Peak         int64 // running at once in one process
	Chunks       int
	Aside        int64 // of Count, those that are no work of their own

	early     int64 // of Nanos, the time before handlers, which Peak does not count
	latencies query.Histogram
	buckets   map[int]int64 // nanoseconds, by format.LatencyBucket
	counts    map[int]int64
	spans     map[*blame.Process]*span
}

type span struct{ start, end int64 }

func (s *span) cover(start, end int64) {
	s.start = min(s.start, start)
	s.end = max(s.end, end)
}

// longestChunk is more than a chunk lasts, unless the program was quiet before it.
const longestChunk = int64(600 * time.Millisecond)

func (w *Work) add(n *blame.Note) {
	if w.spans == nil {
		w.buckets = map[int]int64{}
		w.counts = map[int]int64{}
		w.spans = map[*blame.Process]*span{}
	}
	if w.spans[n.Process] == nil {
		w.spans[n.Process] = &span{max(n.Start, n.End-longestChunk), n.End}
	}
	w.spans[n.Process].cover(n.End, n.End)
	w.Count += n.Value
	w.Nanos += n.Nanos
	w.early += n.Early
	if n.Aside {
		w.Aside += n.Value
	}
	mean := n.Latency
	w.latencies.Add(mean, float64(n.Value))
	w.buckets[format.LatencyBucket(mean)] += n.Nanos
	w.counts[format.LatencyBucket(mean)] += n.Value
}

// Time returns for how long the requests were being served, summed over processes.
func (w *Work) Time() (nanos int64) {
	for _, s := range w.spans {
		nanos += s.end - s.start
	}
	return max(nanos, (w.Nanos-w.early)/max(w.Peak, 1), 1)
}

// Rate returns the requests in a second, in each process.
func (w *Work) Rate() float64 { return float64(w.Count) / time.Duration(w.Time()).Seconds() }

// slowest yields the buckets that have the slowest 1%, from the slowest down, and the part of
// each that belongs to those.
func (w *Work) slowest() iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		left := max(float64(w.Count)/100, 1)
		for bucket := format.LatencyBuckets - 1; bucket >= 0 && left > 0; bucket-- {
			count := float64(w.counts[bucket])
			if count > 0 && !yield(bucket, min(left/count, 1)) {
				return
			}
			left -= count
		}
	}
}

// A Workload is the requests of a trace. The zero Workload has none.
type Workload struct {
	All   Work // but for parts of other requests, and streams
	Kinds map[string]*Work
}

// Note counts what n says of requests.
func (l *Workload) Note(n *blame.Note) {
	switch {
	case n.Kind == format.Requests && n.Value > 0:
		if !n.Aside {
			l.All.add(n)
		}
		l.kind(n.Text).add(n)
	case n.Kind == format.Peak && n.Text == "":
		l.All.Peak = max(l.All.Peak, n.Value)
		l.All.Chunks++
	case n.Kind == format.Peak:
		l.kind(n.Text).Peak = max(l.kind(n.Text).Peak, n.Value)
	}
}

// LeaveOut takes a kind out of the count and the time of all.
func (l *Workload) LeaveOut(name string) {
	if w := l.Kinds[name]; w != nil && w.Aside == 0 {
		l.All.Count -= w.Count
		l.All.Nanos -= w.Nanos
		l.All.early -= w.early
	}
}

const maxKinds = 4096

func (l *Workload) kind(name string) *Work {
	if l.Kinds == nil {
		l.Kinds = map[string]*Work{}
	}
	if l.Kinds[name] == nil && len(l.Kinds) >= maxKinds {
		name = query.Other
	}
	if l.Kinds[name] == nil {
		l.Kinds[name] = new(Work)
	}
	return l.Kinds[name]
}
