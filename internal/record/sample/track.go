package sample

// A Track is what one goroutine needs in order to write its rows. The scheduler calls the first few
// methods at each switch, and between two ticks they only compare a word with the latest tick.
// The zero Track is that of a goroutine that is older than the recording.
type Track struct {
	// When it first left its thread after a tick. It may have run again since, but not at a tick.
	left   Time
	woken  Time // when it last became runnable, if it had missed a tick by then
	logged Time // its rows account for the ticks before this
	born   Time // the latest tick then

	parent, waker uint64
	wakerStack    Ref
	isIntroduced  bool
}

// MustTimeStop reports whether the goroutine, which is leaving its thread or entering a system
// call, is to call [Track.Stop]. That is so once after each tick.
//
//go:nosplit
//go:norace
func (t *Track) MustTimeStop(latest Time) bool { return t.left <= latest }

// Stop notes that the goroutine leaves its thread now. It forgets a waker that is left from a past recording.
//
//go:nosplit
//go:norace
func (t *Track) Stop(now Time) {
	t.left = now
	t.waker = 0
	t.wakerStack = 0
}

// HasMissedTick reports whether there has been a tick since the goroutine stopped.
//
//go:nosplit
//go:norace
func (t *Track) HasMissedTick(latest Time) bool { return t.left < latest }

// Ready notes that the goroutine becomes runnable now.
//
//go:nosplit
//go:norace
func (t *Track) Ready(now Time) { t.woken = now }

// Woken returns the latest time that was given to [Track.Ready].
//
//go:nosplit
//go:norace
func (t *Track) Woken() Time { return t.woken }

// Left returns when the goroutine stopped, or a time since the tick before that.
//
//go:norace
func (t *Track) Left() Time { return t.left }

// Begin makes t, which is zero, that of a new goroutine. parent is from [Track.Name], or 0 if a
// timer has started it.
//
//go:norace
func (t *Track) Begin(latest Time, parent uint64) {
	t.left = latest
	t.logged = latest
	t.born = latest
	t.parent = parent
}

// Name returns the ID under which the rows of others mention the goroutine that has this ID. One that
// has yet to see a tick may never have a row. At every tick so far its creator stood for it.
//
//go:nosplit
//go:norace
func (t *Track) Name(id uint64, latest Time) uint64 {
	if t.born == latest {
		return t.parent
	}
	return id
}

// WakeBy notes who is ending the goroutine's sleep, and where.
//
//go:norace
func (t *Track) WakeBy(waker uint64, stack Ref) {
	t.waker = waker
	t.wakerStack = stack
}

// Fold notes that the goroutine's latest span, which waker has ended, has no row of its own. If it has had no row
// at all, it is from now on as if that waker had just created it.
//
//go:norace
func (t *Track) Fold(latest Time, waker uint64) {
	if !t.isIntroduced {
		t.born = latest
	}
	if !t.isIntroduced && waker != 0 {
		t.parent = waker
	}
}

// Introduce makes r the row of the goroutine's start, and reports whether that has yet to be added.
//
//go:norace
func (t *Track) Introduce(r *Row) bool {
	r.Kind = GoStartRow
	r.Begin = t.born
	r.Waker = t.parent
	isNew := !t.isIntroduced
	t.isIntroduced = true
	return isNew
}

// IsIntroduced reports whether the goroutine has had a row.
//
//go:nosplit
//go:norace
func (t *Track) IsIntroduced() bool { return t.isIntroduced }

// MustLogEnd reports whether a goroutine that ends now has had a row, or has seen a tick.
//
//go:nosplit
//go:norace
func (t *Track) MustLogEnd(latest Time) bool { return t.isIntroduced || t.born != latest }

// Restart divides the ticks that the goroutine has missed between two spans that end now. It sets
// their times, and the waker of the first. It reports which of them cover a tick.
//
//go:norace
func (t *Track) Restart(asleep, runnable *Row, latest, now Time) (wasAsleep, wasRunnable bool) {
	wasAsleep = t.woken > t.left
	wasRunnable = t.woken < latest
	asleep.Begin = t.left
	runnable.Begin = max(t.left, t.woken)
	if asleep.Doing.HasWaker() {
		asleep.Waker = t.waker
		asleep.WakerStack = t.wakerStack
	}
	t.WakeBy(0, 0)
	t.Return(now)
	return wasAsleep, wasRunnable
}

// Return notes that the goroutine's rows account for all its time until now.
//
//go:norace
func (t *Track) Return(now Time) { t.logged = now + margin }

// RunningSince returns a time from which on the goroutine, which is running, has been so at every tick.
//
//go:norace
func (t *Track) RunningSince() Time { return t.logged }

// Stamp returns a time that moves on with each tick, and with each row of the goroutine's.
//
//go:nosplit
//go:norace
func (t *Track) Stamp(latest Time) Time { return max(latest, t.logged) }

// A Count is of a goroutine's sleeps of one kind, since the last that has a row.
type Count uint16

// Add counts one.
//
//go:nosplit
//go:norace
func (c *Count) Add() { *c = max(*c+1, *c) }

// Take returns for how many sleeps the one that is ending stands. One that covers several ticks
// is only itself, and leaves the others to the next brief one.
//
//go:norace
func (c *Count) Take(isBrief bool) uint32 {
	if !isBrief {
		*c -= min(*c, 1)
		return 0
	}
	n := *c
	*c = 0
	return uint32(n)
}
