package query

import (
	"fmt"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Subject is whatever can be filtered or grouped. What it lacks is nil.
type Subject struct {
	Process *blame.Process
	Lock    *blame.Lock
	Waiter  *blame.Caller // or the sleeper
	Blame   *blame.Blame  // the holder, or the waker
	Phase   string
	Sleep   blame.SleepReason
	Queue   format.QueueKind
	Read    bool
}

// parts is a set of the things that a Subject may have, and an aspect may read.
type parts uint16

const (
	ofProcess parts = 1 << iota
	ofClass
	ofInstance
	ofMode
	ofPhase
	ofWaiter
	ofHolder
	ofRoot
	ofCause
	ofSleep

	ofBlame = ofHolder | ofRoot | ofCause
	ofLock  = ofClass | ofInstance | ofMode
)

// A Kind is a sort of Subject.
type Kind struct {
	name string
	has  parts
}

// The kinds of Subject.
var (
	Waits  = Kind{"waits", ofProcess | ofPhase | ofLock | ofWaiter | ofBlame}
	Holds  = Kind{"holds", ofProcess | ofPhase | ofLock | ofHolder}
	Sleeps = Kind{"sleeps", ofProcess | ofPhase | ofWaiter | ofHolder | ofSleep}
	Notes  = Kind{"notes", ofProcess | ofPhase}
)

// OfWait returns the subject of the share of w that has the blame b.
func OfWait(w *blame.Wait, b *blame.Blame) Subject {
	s := Subject{Blame: b}
	s.setWait(w)
	return s
}

// setWait fills s in place. To copy a struct that has just been written stalls the CPU.
func (s *Subject) setWait(w *blame.Wait) {
	s.Process = w.Lock.Process
	s.Lock = w.Lock
	s.Waiter = w.Waiter
	s.Phase = w.Phase
	s.Queue = w.Queue
	s.Read = w.Read
}

// OfHold returns the subject of h, with one of its two calls as the holder.
func OfHold(h *blame.Hold, holder *blame.Caller) Subject {
	return Subject{Process: h.Lock.Process, Lock: h.Lock, Blame: holder.Own, Phase: h.Phase, Read: h.Read}
}

// OfSleep returns the subject of s. The sleeper is its waiter, and the waker its holder.
func OfSleep(s *blame.Sleep) Subject {
	return Subject{Process: s.Process, Waiter: s.Sleeper, Blame: s.Waker.Own, Phase: s.Phase, Sleep: s.On}
}

// Check returns an error if subjects of this kind cannot be grouped by one of the aspects.
func (k Kind) Check(aspects []Aspect) error {
	for _, a := range aspects {
		if a.reads&^k.has != 0 {
			return fmt.Errorf("--by %s cannot be used here: %s have no %[1]s", a.Name, k.name)
		}
	}
	return nil
}
