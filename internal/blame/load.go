package blame

import "github.com/lcttrace/lcttrace/internal/trace/format"

// A Load is how busy the CPUs were, over the chunks in which something happened. Its fields
// are nanoseconds.
type Load struct {
	Time     float64 // on the clock
	Capacity float64 // of all the cores that could be used, within any quota; 0 if it is not known
	CPU      float64 // of those, in use
	Overhead float64 // of those, spinning for locks and scheduling

	RunQueue  float64 // that threads were ready, and had no core
	Throttled float64 // that the cgroup was stopped by its quota
	Unsure    bool    // those two could not always be read
}

// add adds so many nanoseconds of c.
func (l *Load) add(c *format.Chunk, nanos int64) {
	u := &c.Usage
	if u.CPU == 0 || len(c.Events) == 0 || nanos == 0 {
		return
	}
	cores := float64(u.Cores)
	if u.Quota > 0 {
		cores = min(cores, float64(u.Quota)/1000)
	}
	part := float64(nanos) / float64(c.End-c.Start)
	l.Time += float64(nanos)
	l.Capacity += float64(nanos) * cores
	l.CPU += part * float64(u.CPU)
	l.Overhead += part * float64(min(u.Overhead, u.CPU))
	l.RunQueue += part * float64(u.RunQueue)
	l.Throttled += part * float64(u.Throttled)
	l.Unsure = l.Unsure || !u.HasWaits
}

// Denied returns the part of the time for which the threads wanted a core and had none. The
// run queue has the time that they were throttled too, on most kernels.
func (l *Load) Denied() float64 {
	denied := max(l.RunQueue, l.Throttled)
	return denied / max(l.CPU+denied, 1)
}

// A process that is alone on its cores still has its threads on the run queue, as they wake each
// other. That is for up to about ownWaits of its CPU time.
const ownWaits = 1.0 / 3

// Available returns the capacity that the process could get. It would be denied the same part
// of any more that it asked for. A quota is counted already.
func (l *Load) Available() float64 {
	others := max(l.RunQueue-l.Throttled-ownWaits*l.CPU, 0)
	return max(l.Capacity*l.CPU/max(l.CPU+others, 1), l.CPU)
}

// Busy returns the part of what was available that was in use.
func (l *Load) Busy() float64 { return l.CPU / l.Available() }

// Useful returns the part of what was available that went to the program's own work.
func (l *Load) Useful() float64 { return (l.CPU - l.Overhead) / l.Available() }
