package query

import (
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A leafKey holds those parts of a subject that a tree's aspects read. Subjects
// with equal keys go to one leaf, so their aspects need not be spelled again.
type leafKey struct {
	process *blame.Process
	class   *blame.Class
	lock    *blame.Lock
	waiter  *blame.Caller
	blame   *blame.Blame
	read    bool
	queue   format.QueueKind
	phase   string
	sleep   blame.SleepReason
}

// set fills a zero key, in place as [Subject.setWait] does.
func (key *leafKey) set(s *Subject, reads parts) {
	key.process = s.Process
	if reads&ofClass != 0 {
		key.class = s.Lock.Class
	}
	if reads&ofInstance != 0 {
		key.lock = s.Lock
	}
	if reads&ofWaiter != 0 {
		key.waiter = s.Waiter
	}
	if reads&ofBlame != 0 {
		key.blame = s.Blame
	}
	if reads&ofMode != 0 {
		key.read = s.Read
		key.queue = s.Queue
	}
	if reads&ofPhase != 0 {
		key.phase = s.Phase
	}
	if reads&ofSleep != 0 {
		key.sleep = s.Sleep
	}
}

// A leafCache finds leaves by key. A map lookup would be most of the cost of
// adding a share, so the latest are kept in front of it.
type leafCache struct {
	recent [256]cachedLeaf
	all    symbol.Interned[leafKey, Node]
}

type cachedLeaf struct {
	key  leafKey
	leaf *Node
}

func (c *leafCache) slot(key *leafKey) *cachedLeaf {
	var hash uint64
	if key.class != nil {
		hash = key.class.Serial * 67
	}
	if key.lock != nil {
		hash += uint64(key.lock.Object)
	}
	if key.waiter != nil {
		hash += key.waiter.Serial * 31
	}
	if key.blame != nil {
		hash += key.blame.Serial
	}
	if key.read {
		hash += 128
	}
	return &c.recent[hash%uint64(len(c.recent))]
}
