package blame

import (
	"iter"
	"slices"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Piece charges a stretch of time to one Blame.
type Piece struct {
	Start, End int64
	*Blame

	// Weight is the part of each nanosecond that the piece accounts for. It is
	// less than 1 where readers share a lock: each has a piece for the same time.
	Weight float64
}

// A Share is the sum of the pieces of one wait that have one Blame.
type Share struct {
	*Blame
	Nanos int64
}

// A Wait runs from a contend to its enter. Times are nanoseconds from the start
// of the trace.
type Wait struct {
	Lock       *Lock
	Queue      format.QueueKind // "" for a lock
	Waiter     *Caller
	Goroutine  Goroutine
	Phase      string
	Start, End int64 // cut to the trace and to the options' time range
	Age        int64 // from the contend to End, uncut
	Cut        int64 // how much of it lies outside the options' time range

	// A thinned wait stands for Weight waits of Length each. Otherwise Weight is 1.
	Length int64
	Weight float64

	// Earlier is how much of the time before Start it stands for, since that was not sampled.
	Earlier int64

	Nanos    int64 // the sum of Shares
	Shares   []Share
	Runnable int64 // of Nanos, spent woken but not yet running
	Paused   int64 // of Nanos, with the world stopped

	Read, Thinned bool
	Followed      bool    // the recorder follows requests, so their paths say what this has cost them
	Open          bool    // it had not ended when the trace did
	Holders       []*Hold // if Open, those that are known or inferred to hold the lock
	Search        *Search // if Open, and a census shows no holder
	InUse         int64   // if Open, the units of the pool that are taken; 0 if that is not known
	Size          int64   // of a pool, if that is known
	Still         int64   // if Open, for how long of it the lock has not changed hands
	HasMoved      bool    // if Open, parts of the pool have been given back while others waited
	IsHung        bool    // Still is long, and far longer than it has ever been
	Crowd         int     // the waiters that the lock had at its end, itself included

	// The lock's timeline accounts for [Start, cut), and rest for [cut, End).
	analysis *Analysis
	timeline *timeline
	cut      int64
	rest     *Blame
	scale    float64           // nanoseconds charged for each from Start to End
	keep     func(*Blame) bool // nil unless narrowed
}

// Longest returns the length of one of the waits that w stands for, as far as it
// counts.
func (w *Wait) Longest() int64 { return min(w.Length, w.Nanos) }

// Uncut returns the whole length of w if the time range has cut it, and otherwise 0. A sample of several has none.
func (w *Wait) Uncut() int64 {
	if w.Cut == 0 || w.Length != w.End-w.Start {
		return 0
	}
	return w.Length + w.Cut
}

// Pieces returns the pieces of w in order. They cover it from Start to End, unless
// it was narrowed. This costs a step for each, so sums use Shares or Until.
func (w *Wait) Pieces() []Piece {
	pieces := slices.Collect(w.Backward())
	slices.Reverse(pieces)
	return pieces
}

// Backward yields the pieces of w, the last first.
func (w *Wait) Backward() iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		offer := func(p Piece) bool {
			dropped := p.Start >= p.End || w.keep != nil && !w.keep(p.Blame)
			return dropped || yield(p)
		}
		if !offer(Piece{w.cut, w.End, w.rest, 1}) {
			return
		}
		unknown := w.analysis.callers.unknown
		covered := w.cut
		_, pieces := w.timeline.overlap(w.Start, w.cut)
		for _, p := range slices.Backward(pieces) {
			p.Start = max(p.Start, w.Start)
			p.End = min(p.End, w.cut)
			if !offer(Piece{p.End, covered, unknown, 1}) || !offer(p) {
				return
			}
			covered = p.Start
		}
		offer(Piece{w.Start, covered, unknown, 1})
	}
}

// Until appends, for each of w.Shares, the part of it that lies before t.
func (w *Wait) Until(t int64, parts []int64) []int64 {
	t = min(max(t, w.Start), w.End)
	sums := &w.analysis.sums
	w.analysis.account(w.timeline, w.Start, min(t, w.cut))
	sums.add(w.rest, float64(t-w.cut))
	for _, s := range w.Shares {
		part := min(int64(s.weight*w.scale+0.5), s.Nanos)
		if t == w.End {
			part = s.Nanos
		}
		parts = append(parts, part)
	}
	sums.clear()
	return parts
}

// Narrow removes the pieces and shares of w whose blame keep rejects. It reports
// whether any are left.
func (w *Wait) Narrow(keep func(*Blame) bool) bool {
	w.keep = keep
	w.Shares = slices.DeleteFunc(w.Shares, func(s Share) bool { return !keep(s.Blame) })
	w.Nanos = 0
	for _, s := range w.Shares {
		w.Nanos += s.Nanos
	}
	w.Runnable = min(w.Runnable, w.Nanos)
	w.Paused = min(w.Paused, w.Nanos)
	return len(w.Shares) > 0
}
