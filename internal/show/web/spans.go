package web

import (
	"cmp"
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A span is a wait or a hold.
type span struct {
	Goroutine ids.Goroutine `json:"g"`
	Start     int64         `json:"t"`
	Length    int64         `json:"d"`
	Uncut     int64         `json:"uncut,omitempty"` // its whole length, if the model's range has cut it
	Each      int64         `json:"each,omitempty"`  // the length of a wait, if thinning has made that another
	Weight    float64       `json:"n,omitempty"`     // the waits that it stands for, unless that is one
	Hold      bool          `json:"hold,omitempty"`
	Read      bool          `json:"read,omitempty"`
	Open      bool          `json:"open,omitempty"`
	Inferred  bool          `json:"inferred,omitempty"`
	Handoff   int64         `json:"handoff,omitempty"` // of a wait, in all
	Behind    int64         `json:"behind,omitempty"`  // the largest holder's part of a wait
	Stacks    [2]stackRef   `json:"s"`                 // waiter and largest holder, or release and acquisition

	// A part is a start, a length, a kind, and a frame or -1. Those of a wait are its hand-off, and
	// those of a hold are what its goroutine did.
	Parts [][4]int64 `json:"parts,omitempty"`

	stacks [2]*symbol.Stack
	parts  []part
}

type part struct {
	start, end int64
	kind       partKind
	site       symbol.Site
}

// A partKind is a cause, or one of those below.
type partKind string

const (
	forLock partKind = "lock"
	handoff partKind = "handoff"
)

const (
	maxParts   = 16  // of a span
	maxScanned = 256 // pieces of a wait, for its hand-off
)

func (s span) worth() int64 { return worthOf(s.Length, s.Open) }

// worthOf puts what has not ended before all that has, however long.
func worthOf(length int64, isOpen bool) int64 {
	if isOpen {
		return math.MaxInt64/2 + length
	}
	return length
}

func waitSpan(w *blame.Wait) span {
	s := span{Goroutine: w.Goroutine.ID, Start: w.Start, Length: w.End - w.Start, Read: w.Read, Open: w.Open}
	s.Uncut = w.Uncut()
	if w.Length != s.Length {
		s.Each = w.Longest()
	}
	if w.Weight != 1 {
		s.Weight = math.Round(10*w.Weight) / 10
	}
	s.stacks[0] = w.Waiter.Stack
	holders := explain.HoldersOf(w)
	if len(holders) > 0 {
		s.stacks[1] = holders[0].Stack
		s.Behind = holders[0].Nanos
	}
	if i := slices.IndexFunc(holders, func(c explain.Charge) bool { return c.State == blame.Handoff }); i >= 0 {
		s.Handoff = holders[i].Nanos
	}
	scanned := 0
	for p := range w.Backward() {
		if scanned++; scanned > maxScanned || s.Handoff == 0 {
			break
		}
		if p.Holder.State == blame.Handoff {
			s.addPart(part{start: p.Start, end: p.End, kind: handoff})
		}
	}
	s.keepLongestParts()
	return s
}

func holdSpan(h *blame.Hold) span {
	s := span{Goroutine: h.Goroutine.ID, Start: h.Start, Length: h.End - h.Start, Hold: true, Read: h.Read}
	s.Open = h.Open
	if h.Cut > 0 {
		s.Uncut = s.Length + h.Cut
	}
	s.stacks = [2]*symbol.Stack{h.Released, h.Acquired}
	for _, p := range h.Pieces() {
		if p.Via != nil {
			s.addPart(part{p.Start, p.End, forLock, symbol.Site{Function: p.Via.Name}})
		} else if p.Cause.Cause != "" {
			s.addPart(part{p.Start, p.End, partKind(p.Cause.Cause), explain.NewCause(p.Blame).Site})
		}
	}
	s.keepLongestParts()
	return s
}

// foundSpan returns the hold of a goroutine that a census has found behind the open wait w. It is known only for the
// time in which nothing has changed hands.
func foundSpan(h *blame.Hold, w *blame.Wait) span {
	start := max(w.Start, w.End-w.Still)
	s := span{Goroutine: h.Goroutine.ID, Start: start, Length: w.End - start, Hold: true, Read: h.Read}
	s.Open = true
	s.Inferred = h.Inferred
	s.stacks[1] = h.Acquired
	if seen := h.Now; seen != nil && seen.Stack != nil && seen.Since < w.End && blame.CauseOf(seen.Doing) != "" {
		kind := partKind(blame.CauseOf(seen.Doing))
		s.addPart(part{max(start, seen.Since), w.End, kind, seen.Stack.User.Site()})
	}
	return s
}

func (s *span) addPart(p part) {
	last := len(s.parts) - 1
	if last >= 0 && s.parts[last].kind == p.kind && s.parts[last].site == p.site &&
		s.parts[last].start <= p.start && p.start <= s.parts[last].end {
		s.parts[last].end = max(s.parts[last].end, p.end)
		return
	}
	s.parts = append(s.parts, p)
}

// keepLongestParts bounds the parts of s.
func (s *span) keepLongestParts() {
	if len(s.parts) > maxParts {
		slices.SortStableFunc(s.parts, func(a, b part) int { return cmp.Compare(b.end-b.start, a.end-a.start) })
		s.parts = slices.Clone(s.parts[:maxParts])
	}
}

func (s *span) export(n *catalog) {
	for i, stack := range s.stacks {
		s.Stacks[i] = n.stack(call{stack: stack, outer: true})
	}
	s.Parts = nil
	for _, p := range s.parts {
		frame := -1
		if p.site.Function != "" {
			frame = n.frame(p.site)
		}
		s.Parts = append(s.Parts, [4]int64{p.start, p.end - p.start, int64(n.text(string(p.kind))), int64(frame)})
	}
}
