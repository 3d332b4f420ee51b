package sample

// Marks are the hot locks that have nothing more to record until the next tick. Asking
// costs two loads from lines that change once in a tick, where asking the clock would
// cost more than a short critical section does.
//
// Its words are read and written without synchronisation. A stale one moves one sample
// by some nanoseconds, or sends one operation down the slower path.
type Marks struct {
	_       [cacheLine]byte
	epoch   Epoch
	due     Time   // the latest tick counts from then
	gap     uint32 // between the latest two ticks
	common  uint32 // the width of the grid that all locks are on, or 0
	certain uint32 // a wait of this length is always kept
	_       [cacheLine]byte
	marks   [1 << placeBits]uintptr // a lock's address, plus the epoch of its mark
	_       [cacheLine]byte
}

// TickDelay is how many nanoseconds after it is published a tick counts. That is more than it takes to give a core
// back, and less than the shortest gap.
const TickDelay = 50_000

// Marked is the table that the locks and the recorder share.
var Marked Marks

// An Epoch is the time between two ticks.
type Epoch uintptr

// Has reports whether the lock has nothing more to record until the next tick.
//
//go:nosplit
//go:norace
func (m *Marks) Has(lock Addr) bool { return m.marks[lock.place()] == uintptr(lock)+uintptr(m.epoch) }

// HasUntil returns until when the lock's mark from before the latest tick is still good, or 0.
//
//go:nosplit
//go:norace
func (m *Marks) HasUntil(lock Addr) Time {
	if m.marks[lock.place()] != uintptr(lock)+uintptr(m.epoch-epochStep) {
		return 0
	}
	return m.due
}

// HasAt reports whether the lock has nothing to record now, by either kind of mark.
//
//go:norace
func (m *Marks) HasAt(lock Addr, now Time) bool { return m.Has(lock) || now < m.HasUntil(lock) }

// IsPending reports whether the latest tick is still to count.
//
//go:norace
func (m *Marks) IsPending(now Time) bool { return now < m.due }

// Epoch returns the current one. Call it before reading the ticks that [Marks.Set] depends on.
//
//go:norace
func (m *Marks) Epoch() Epoch { return m.epoch }

// Set marks the lock for what is left of e.
//
//go:norace
func (m *Marks) Set(lock Addr, e Epoch) { m.marks[lock.place()] = uintptr(lock) + uintptr(e) }

// Clear makes every mark stale. The step is odd, so that no mark comes back for billions
// of ticks, and large, so that none comes to stand for a lock nearby.
//
//go:nosplit
//go:norace
func (m *Marks) Clear() { m.epoch += epochStep }

const epochStep = 0x6a09e667

// A Quiet has the marks of the few locks that one goroutine has nothing to note of either, until the next tick. The
// zero Quiet has none.
type Quiet [8]uint32

// eighth returns a number below 8 that differs among the locks of one struct, and among padded shards.
//
//go:nosplit
//go:norace
func (a Addr) eighth() Addr { return a * 0b1001001 >> 9 % 8 }

// Has reports whether the goroutine need do nothing as it takes or releases the lock.
//
//go:nosplit
//go:norace
func (q *Quiet) Has(lock Addr) bool { return q[lock.eighth()] == uint32(lock)+uint32(Marked.epoch) }

// Copy copies the lock's mark, if it has one.
//
//go:norace
func (q *Quiet) Copy(lock Addr) {
	if mark := uintptr(lock) + uintptr(Marked.epoch); Marked.marks[lock.place()] == mark {
		q[lock.eighth()] = uint32(mark)
	}
}

// hadLately reports whether the lock has been marked since the last few ticks.
//
//go:norace
func (m *Marks) hadLately(lock Addr) bool {
	since := Epoch(uintptr(lock) + uintptr(m.epoch) - m.marks[lock.place()])
	return since == 0 || since == epochStep || since == 2*epochStep
}

// longestGap bounds a gap, so that it fits in a word that every CPU reads whole.
const longestGap = 1 << 31

// Tick begins an epoch, a gap after the last, with a tick that counts from due.
// A wait that lasts for certain is always kept.
//
//go:nosplit
//go:norace
func (m *Marks) Tick(gap, certain, due Time) {
	m.due = due
	gap = min(gap, longestGap)
	m.gap = uint32(gap)
	m.certain = uint32(min(gap, certain))
	m.Clear()
}

// Keeps reports whether a wait for a marked lock is drawn for the sample.
//
//go:norace
func (m *Marks) Keeps(length Time, random uint32) bool {
	return length >= Time(m.certain) || Draw(length, Time(m.gap), random)
}

// Draw draws a wait for the sample, with a chance of length in gap. One that is drawn
// stands for a whole gap of waiting, so the total is unbiased.
//
//go:norace
func Draw(length, gap Time, random uint32) bool {
	return Time(uint64(random)*uint64(min(gap, longestGap))>>32) < length
}
