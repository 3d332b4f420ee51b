package sample

// A Batch is what a [Log] got between two flushes. Only the writer uses it.
type Batch struct {
	Rows []Row
	Lost int64 // rows that found no room

	log    *Log
	number int64 // of its page
}

// Turn makes the next page the current one, and returns what the last has. That is valid until the next
// call. yield is called for as long as a thread is still adding to it.
//
//go:norace
func (l *Log) Turn(yield func()) Batch {
	number := l.turns.Load()
	l.Pages[(number+1)%pages].clear()
	l.turns.Add(1)
	p := l.Pages[number%pages]
	for p.users.Load() != 0 {
		yield()
	}
	p.unfold()
	kept := min(p.rows.Load(), pageRows)
	return Batch{p.row[:kept], p.rows.Load() - kept, l, number}
}

//go:norace
func (p *Page) clear() {
	for i := range p.recent {
		p.recent[i].Store(0)
	}
	p.rows.Store(0)
	p.words.Store(0)
	p.brief.Store(0)
}

// Words returns the list that ref finds, or nil if there is none or it is gone.
//
//go:norace
func (b *Batch) Words(ref Ref) []uintptr {
	place := uint32(ref % pageWords)
	for number := b.number; ref != 0 && number >= max(b.number-1, 0); number-- {
		// A ref from 256 pages ago has the same number, and may point into the middle of a list.
		if p := b.log.Pages[number%pages]; ref == refAt(number, place) && p.hasList(place) {
			return p.list(place)
		}
	}
	return nil
}

//go:norace
func (p *Page) hasList(place uint32) bool {
	return p.word[place-1] <= MaxDepth && uintptr(place)+p.word[place-1] <= pageWords
}

// Spare returns the rows that only a burst has needed. Once they have been read, their memory can go
// back to the system.
//
//go:norace
func (b *Batch) Spare() []Row { return b.Rows[min(len(b.Rows), 2*usualRows):] }
