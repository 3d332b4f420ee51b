package writer

import (
	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/metadata"
	"github.com/lcttrace/lcttrace/stackcache"
)

// A lookup finds what the numbers in an entry stand for.
type lookup struct {
	cache   *stackcache.Cache // may be nil
	stacks  map[buffer.StackID]*stackcache.Entry
	classes map[ids.Object]string

	// An entry that is marked Given has a key to this in place of a stack.
	given     map[buffer.StackID]*Record
	lastGiven buffer.StackID
}

func newLookup(cache *stackcache.Cache) lookup {
	return lookup{
		cache:   cache,
		stacks:  map[buffer.StackID]*stackcache.Entry{},
		classes: map[ids.Object]string{},
		given:   map[buffer.StackID]*Record{},
	}
}

// stack returns e's stack, or nil.
func (l *lookup) stack(e *buffer.Entry) *stackcache.Entry {
	if e.Marks&buffer.Given != 0 {
		return l.given[e.Stack].Stack
	}
	if _, known := l.stacks[e.Stack]; !known && l.cache != nil {
		l.stacks[e.Stack] = nil // so that the cache is searched only once for it
		for _, entry := range l.cache.Entries() {
			l.stacks[buffer.StackID(entry.ID())] = entry
		}
	}
	return l.stacks[e.Stack]
}

// lock returns e's lock.
func (l *lookup) lock(e *buffer.Entry) metadata.Lock {
	if e.Marks&buffer.Given != 0 {
		return *l.given[e.Stack].Lock
	}
	return metadata.Lock{
		Object:  e.Object,
		Monitor: e.Monitor.ID(),
		Class:   l.classes[e.Object],
		Full:    e.Marks&buffer.Full != 0,
	}
}

func (l *lookup) learn(names []buffer.Name) {
	for _, n := range names {
		l.classes[n.Object] = n.Class
	}
}

func (l *lookup) retire(lock ids.Object) { delete(l.classes, lock) }

// keep returns the key under which r is kept.
func (l *lookup) keep(r *Record) buffer.StackID {
	l.lastGiven++
	l.given[l.lastGiven] = r
	return l.lastGiven
}

// dropGivenBut forgets the records of all entries but these.
func (l *lookup) dropGivenBut(entries []buffer.Entry) {
	if len(l.given) == 0 {
		return
	}
	kept := map[buffer.StackID]*Record{}
	for _, e := range entries {
		if e.Marks&buffer.Given != 0 {
			kept[e.Stack] = l.given[e.Stack]
		}
	}
	l.given = kept
}

// purge lets go of the stacks that have not been used for a while. Those of the
// given entries stay: a wait can outlast its stack's place in the cache.
func (l *lookup) purge(needed ...[]buffer.Entry) {
	kept := map[buffer.StackID]*stackcache.Entry{}
	for _, entries := range needed {
		for i := range entries {
			if e := &entries[i]; e.Marks&buffer.Given == 0 && e.Stack != 0 {
				kept[e.Stack] = l.stack(e)
			}
		}
	}
	l.stacks = kept
	if l.cache != nil {
		l.cache.PurgeUnused()
	}
}
