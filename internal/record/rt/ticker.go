package rt

import "github.com/lcttrace/lcttrace/internal/record/sample"

// A Ticker publishes the time 500 to 1,500 times a second, for as long as anybody wants it.
type Ticker struct {
	_     [CacheLine]byte
	times [8]sample.Time // the latest is at count, modulo the length
	count uint32
	_     [CacheLine]byte

	running bool        // times has two ticks of this run
	began   sample.Time // its first; those before may be of any age
	Durations
	driver
}

// Durations are those that a ticker needs, on its clock.
type Durations struct {
	Certain sample.Time // a wait of this length is always to be kept

	// The ticker's thread takes a core from the program, perhaps from a holder. So a tick
	// counts from this much later, when that has been undone.
	Delay sample.Time
}

// IsPending reports whether a tick has been published that is still to come at now.
//
//go:norace
func (t *Ticker) IsPending(now sample.Time) bool { return now < t.times[t.count%uint32(len(t.times))] }

// Running reports whether the ticks are recent, and a further one will come.
//
//go:norace
func (t *Ticker) Running() bool { return t.running }

// Tick publishes a tick. Tests call it on a Ticker that they have not started.
//
//go:nosplit
//go:norace
func (t *Ticker) Tick(now sample.Time, running bool) {
	now += t.Delay
	t.times[(t.count+1)%uint32(len(t.times))] = now
	gap := now - t.times[t.count%uint32(len(t.times))]
	if !running {
		t.began = now
	}
	t.count++
	t.running = running
	sample.Marked.Tick(gap, t.Certain, now)
}

// Cell returns the latest tick that is not after time, and the one before that.
// For a time before all that it remembers of this run, it returns the oldest two.
//
//go:norace
func (t *Ticker) Cell(time sample.Time) (previous, latest sample.Time) {
	const size = uint32(len(t.times))
	i := t.count
	for range size - 3 { // one more is being written, and one is previous
		if t.times[i%size] <= max(time, t.began) {
			break
		}
		i--
	}
	return t.times[(i-1)%size], t.times[i%size]
}
