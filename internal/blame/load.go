package blame

import "github.com/lcttrace/lcttrace/internal/trace/format"

// A Load is how busy the CPUs were, over the chunks in which something happened.
type Load struct {
	Capacity float64 // nanoseconds of all the cores that could be used; 0 if it is not known
	CPU      float64 // of those, in use
	Overhead float64 // of those, spinning for locks and scheduling
}

// add adds so many nanoseconds of c.
func (l *Load) add(c *format.Chunk, nanos int64) {
	if c.Usage.CPU == 0 || len(c.Events) == 0 || nanos == 0 {
		return
	}
	part := float64(nanos) / float64(c.End-c.Start)
	l.Capacity += float64(nanos) * float64(c.Usage.Cores)
	l.CPU += part * float64(c.Usage.CPU)
	l.Overhead += part * float64(min(c.Usage.Overhead, c.Usage.CPU))
}

// Busy returns the part of the capacity that was in use.
func (l *Load) Busy() float64 { return min(l.CPU/l.Capacity, 1) }

// Useful returns the part of the capacity that went to the program's own work.
func (l *Load) Useful() float64 { return min((l.CPU-l.Overhead)/l.Capacity, 1) }
