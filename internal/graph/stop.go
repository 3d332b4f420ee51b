package graph

// A process may be stopped, by a signal or with its container. Its goroutines then seem to go on with whatever they
// were doing, and some lock gets the blame. The recorder knows only roughly when that was. But the sampler is stopped
// too, so one tick stands for all of it.

// longTick is more than a tick stands for while the sampler runs.
const longTick = 200e6

// Stop notes that the process may have been stopped for some of the time from begin to end. The ticks until then must
// have been added.
func (t *Table) Stop(begin, end int64) {
	for i := max(t.after(begin)-1, 0); int(i) < len(t.ticks) && t.From(i) < end; i++ {
		next := end
		if int(i)+1 < len(t.ticks) {
			next = min(t.From(i+1), end)
		}
		if length := next - max(t.From(i), begin); length >= longTick && 2*length >= end-begin {
			t.ticks[i].isStopped = true
			t.latestStop = interval{next - length, next}
		}
	}
}

// StoppedSince returns the length of the latest stop, unless that has begun before time.
func (t *Table) StoppedSince(time int64) int64 {
	if t.latestStop.begin < time {
		return 0
	}
	return t.latestStop.end - t.latestStop.begin
}
