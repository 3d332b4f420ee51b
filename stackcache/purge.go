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
	for i := range c.shards {
		c.shards[i].forgetPurged()
	}
	return c.remove(func(e *Entry) bool { return e.age.Swap(idle) == idle })
}

//go:norace
func (s *shard) forgetPurged() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.purged = [2]*Entry{nil, s.purged[0]}
}

// Entries returns every entry whose ID may be in use: those in the cache, the
// overflow entry, and those removed since the last PurgeUnused but one.
//
//go:norace
func (c *Cache) Entries() []*Entry {
	all := []*Entry{c.overflow}
	for i := range c.shards {
		s := &c.shards[i]
		s.mu.Lock()
		all = append(all, s.table.Load().entries()...)
		for _, e := range s.purged {
			for ; e != nil; e = e.next {
				all = append(all, e)
			}
		}
		s.mu.Unlock()
	}
	return all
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
				e.next = s.purged[0]
				s.purged[0] = e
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
