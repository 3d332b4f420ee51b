package writer

import (
	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
	"github.com/lcttrace/lcttrace/stackcache"
)

// A lookup finds what the numbers in an entry stand for.
type lookup struct {
	cache    *stackcache.Cache // may be nil
	stacks   map[buffer.StackID]*stackcache.Entry
	classes  map[ids.Object]string
	complete buffer.StackID                       // stacks has nearly all up to this one
	spans    map[buffer.RequestID]format.OtelSpan // of the ends of requests that are yet to be written
}

func newLookup(cache *stackcache.Cache) lookup {
	return lookup{
		cache:   cache,
		stacks:  map[buffer.StackID]*stackcache.Entry{},
		classes: map[ids.Object]string{},
		spans:   map[buffer.RequestID]format.OtelSpan{},
	}
}

// stack returns the stack with that ID, or nil.
func (l *lookup) stack(id buffer.StackID) *stackcache.Entry {
	if _, known := l.stacks[id]; !known && l.cache != nil {
		l.stacks[id] = nil // so that the cache is searched only once for it
		latest := l.complete
		for _, entry := range l.cache.Entries() {
			if found := buffer.StackID(entry.ID()); found > l.complete || found == id {
				l.stacks[found] = entry
				latest = max(latest, found)
			}
		}
		l.complete = latest
	}
	return l.stacks[id]
}

// lock returns e's lock.
func (l *lookup) lock(e *buffer.Entry) metadata.Lock {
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

// purge lets go of the stacks that have not been used for a while. Those of the
// given entries stay: a wait can outlast its stack's place in the cache.
func (l *lookup) purge(needed ...[]buffer.Entry) {
	kept := map[buffer.StackID]*stackcache.Entry{}
	for _, entries := range needed {
		for i := range entries {
			for _, id := range [...]buffer.StackID{entries[i].Stack, entries[i].Holder} {
				kept[id] = l.stack(id)
			}
		}
	}
	l.stacks = kept
	l.complete = 0
	if l.cache != nil {
		l.cache.PurgeUnused()
	}
}
