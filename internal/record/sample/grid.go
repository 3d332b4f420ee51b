package sample

// Mix turns x into bits that look random.
//
//go:nosplit
//go:norace
func Mix(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	x ^= x >> 32
	x *= 0xd6e8feb86659fd93
	return x ^ x>>32
}

// GridPoint returns the start of the cell of the latest point up to now, and how long
// ago that point was.
//
// The grid cuts time into cells of a lock's width, and has one point at a random
// place in each. A sample is dated by the start of its point's cell, so that each
// stands for the same time.
//
//go:nosplit
//go:norace
func GridPoint(now, width Time) (cell, ago Time) {
	cell = now &^ (width - 1)
	point := cell + Time(Mix(uint64(cell)))&(width-1)
	if point > now {
		cell -= width
		point = cell + Time(Mix(uint64(cell)))&(width-1)
	}
	return cell, now - point
}

// While all locks are on a common grid, short waits are sampled at only one point in MajorEvery.
const MajorEvery = 8

// MajorPoint returns the cell of the latest such point from start to now, if there is one.
//
//go:nosplit
//go:norace
func MajorPoint(start, now, width Time) (cell Time, found bool) {
	for {
		cell, ago := GridPoint(now, width)
		if now -= ago; now < start {
			return 0, false
		}
		if index := uint64(cell) / uint64(width); Mix(index/MajorEvery)%MajorEvery == index%MajorEvery {
			return cell, true
		}
		now--
	}
}

// SetCommonGrid says that every lock is thinned on the grid of this width, unless ticks are its
// points. A width of 0 undoes that.
//
//go:norace
func (m *Marks) SetCommonGrid(width Time) { m.common = uint32(width) }

// IsOnCommonGrid reports whether the lock's waits can go unlisted for that reason.
//
//go:norace
func (m *Marks) IsOnCommonGrid(lock Addr) bool { return m.common != 0 && !m.hadLately(lock) }

// FirstWaits says since when locks have had a queue. Its words race harmlessly.
type FirstWaits struct{ places [1 << placeBits]firstWait }

type firstWait struct {
	lock     Addr
	start    Time
	released Time     // the stamp of the latest exclusive hold that covered a tick
	claimed  Time     // when a writer last began to wait for readers
	_        [32]byte // fills a cache line
}

// Lead notes that a wait which began at start is about to be the only one in lock's queue.
// A holder that took the fast path has had the lock since before then.
//
//go:norace
func (f *FirstWaits) Lead(lock Addr, start Time) {
	first := &f.places[lock.place()]
	if first.lock != lock {
		*first = firstWait{lock: lock}
	}
	first.start = start
}

// Claim is [FirstWaits.Lead] for a writer, which from now on waits for readers. They may have come since its start.
//
//go:norace
func (f *FirstWaits) Claim(lock Addr, start, now Time) {
	f.Lead(lock, start)
	f.places[lock.place()].claimed = now
}

// queuedSince returns when lock's queue began, or 0 if that has been forgotten.
//
//go:nosplit
//go:norace
func (f *FirstWaits) queuedSince(lock Addr) Time {
	if first := f.places[lock.place()]; first.lock == lock {
		return first.start
	}
	return 0
}

// IsBetweenPoints reports whether a change of hands of a lock on the common grid is sure not to be
// in the sample. That is so if its queue, and the wait that ends now, are short and have had no major
// point, or do not exist. So a lock that is contended for a moment seldom costs more than a look at
// the clock.
//
//go:nosplit
//go:norace
func (f *FirstWaits) IsBetweenPoints(lock Addr, how How, start, now Time) bool {
	if how&Queued != 0 {
		start = min(start, f.queuedSince(lock))
	}
	width := Time(max(Marked.common, 1))
	if now-start >= 2*width {
		return false
	}
	_, found := MajorPoint(start, now, width)
	return !found
}
