package record

import (
	"sync/atomic"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// An identity is what a lock keeps from one monitor to the next.
type identity struct {
	addr   sample.Addr
	life   rt.Life
	object ids.Object
	name   *string // nil unless the program has given one

	// waiters is nil unless the words of a lock are opaque.
	waiters *atomic.Int32
}

// A monitor is the side record of a lock. A new session, or a second without
// an event, gives the lock a new one.
type monitor struct {
	// These seldom change, so every core can keep a copy.
	identity
	session    sessionSerial // 0 once it is stale
	stream     streamSerial  // that has heard of the lock
	serial     buffer.MonitorSerial
	width      sample.Time // of the grid: a power of two, or 0 for none
	ticksUntil sample.Time // 0 unless its points are to be ticks
	full       bool        // mode all covers it
	shed       bool        // it did, and gave the lock up
	contended  bool        // somebody has had to wait
	used       bool        // since the last sweep
	retiring   bool        // by that sweep

	// These change with each event, which for a thinned lock is once in a cell.
	changed   sample.Time // the time given to the latest change of hands
	opener    ids.Goroutine
	opened    sample.Time // see isFirst
	reviewed  sample.Time
	entriesAt int64   // in all buffers, when spent was last reset in mode all
	debt      float32 // events over budget
	spent     int32   // events since the review
	changes   int32   // of hands, since counted
	counted   sample.Time
}

// maxSkew is the most that after corrects. A clock further behind has been
// reset, or the value was torn by a race on a 32-bit machine.
const maxSkew = 1 << 26

// after returns the time to record for an event that happens now, on a lock that
// is not thinned.
//
//go:norace
func (m *monitor) after(now sample.Time) sample.Time {
	if earliest := m.changed + 1; uint64(earliest-now) < maxSkew {
		return earliest
	}
	return now
}

// describe makes m the lock of e.
//
//go:norace
func (m *monitor) describe(e *buffer.Entry) {
	e.Object = m.object
	e.Monitor = m.serial
	if m.full {
		e.Marks |= buffer.Full
	}
	if !m.used {
		m.used = true
	}
}
