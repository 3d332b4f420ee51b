package stackcache

import "slices"

// Purge removes every stack that has a counter for which retired is true, and
// returns how many it removed. Such a stack gets a new ID if it is seen again.
// retired must not use the cache.
func (c *Cache) Purge(retired func(pc uintptr) bool) int {
	return c.remove(func(e *Entry) bool { return slices.ContainsFunc(e.pcs, retired) })
}

// PurgeUnused removes the stacks that were neither added nor hit since the
// previous call, and returns how many it removed.
func (c *Cache) PurgeUnused() int {
	return c.remove(func(e *Entry) bool { return e.age.Swap(idle) == idle })
}

//go:norace
func (c *Cache) remove(doomed func(*Entry) bool) (removed int) {
	for i := range c.shards {
		s := &c.shards[i]
		s.mu.Lock()
		var kept []*Entry
		for _, e := range s.table.Load().entries() {
			if doomed(e) {
				e.age.Store(purged)
				c.bytes.Add(-e.size())
			} else {
				kept = append(kept, e)
			}
		}
		if n := s.count - len(kept); n > 0 {
			removed += n
			s.rebuild(kept)
		}
		s.mu.Unlock()
	}
	c.purged.Add(uint64(removed))
	return removed
}
