package blame

import (
	"slices"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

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

// loadOf returns that of so many nanoseconds of c.
func loadOf(c *format.Chunk, nanos int64) Load {
	u := &c.Usage
	if u.CPU == 0 || len(c.Events) == 0 || nanos == 0 {
		return Load{}
	}
	cores := float64(u.Cores)
	if u.Quota > 0 {
		cores = min(cores, float64(u.Quota)/1000)
	}
	part := float64(nanos) / float64(c.End-c.Start)
	return Load{
		Time:      float64(nanos),
		Capacity:  float64(nanos) * cores,
		CPU:       part * float64(u.CPU),
		Overhead:  part * float64(min(u.Overhead, u.CPU)),
		RunQueue:  part * float64(u.RunQueue),
		Throttled: part * float64(u.Throttled),
		Unsure:    !u.HasWaits,
	}
}

// Add adds a part of other to l.
func (l *Load) Add(other Load, part float64) {
	l.Time += part * other.Time
	l.Capacity += part * other.Capacity
	l.CPU += part * other.CPU
	l.Overhead += part * other.Overhead
	l.RunQueue += part * other.RunQueue
	l.Throttled += part * other.Throttled
	l.Unsure = l.Unsure || other.Unsure
}

// A Loads is the load over time.
type Loads []timedLoad

type timedLoad struct {
	begin, end int64
	Load
}

// maxLoads bounds a [Loads]. Beyond it, neighbours become one.
const maxLoads = 512

// add adds the load of the chunk c from begin to end. The times of its events count from base.
func (ls *Loads) add(c *format.Chunk, base, begin, end int64) {
	load := loadOf(c, end-begin)
	if load.Time == 0 {
		return
	}
	// A chunk has the quiet before it too. In that the program has not run, or it would have had a tick.
	isTick := func(e format.Event) bool { return e.Kind == format.Tick }
	if i := slices.IndexFunc(c.Events, isTick); i >= 0 {
		quiet := min(max(base+c.Events[i].Time-c.Events[i].Span-begin, 0), end-begin-1)
		load.Capacity *= 1 - float64(quiet)/load.Time
		load.Time -= float64(quiet)
		begin += quiet
	}
	if len(*ls) >= maxLoads {
		*ls = ls.coarser()
	}
	*ls = append(*ls, timedLoad{begin, end, load})
}

// coarser returns at most half as many, each of about the same time.
func (ls Loads) coarser() (fewer Loads) {
	var total float64
	for _, l := range ls {
		total += l.Time
	}
	for _, l := range ls {
		last := len(fewer) - 1
		if last < 0 || fewer[last].Time+l.Time > 4*total/maxLoads {
			fewer = append(fewer, l)
			continue
		}
		fewer[last].begin = min(fewer[last].begin, l.begin)
		fewer[last].end = max(fewer[last].end, l.end)
		fewer[last].Add(l.Load, 1)
	}
	return fewer
}

// During returns the load from begin to end.
func (ls Loads) During(begin, end int64) (sum Load) {
	for _, l := range ls {
		if overlap := min(end, l.end) - max(begin, l.begin); overlap > 0 {
			sum.Add(l.Load, float64(overlap)/float64(l.end-l.begin))
		}
	}
	return sum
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

// FullCPUs is the part of what was available from which on no CPU counts as free.
const FullCPUs = 0.8

// IsFull reports whether the program's own work has left no CPU free.
func (l *Load) IsFull() bool { return l.Capacity > 0 && l.Useful() >= FullCPUs }

// briefLoad is a time under which a process may have been unlucky, rather than short of CPUs.
const briefLoad = 200e6

// IsThrottled reports whether a quota has kept the process from much of what it wanted.
func (l *Load) IsThrottled() bool {
	return l.Time >= briefLoad && l.Throttled >= 0.1*l.Time && l.Denied() >= 0.25
}

// IsCrowded reports whether other processes have. Its own threads wait for one another too, but then it has the CPUs.
func (l *Load) IsCrowded() bool {
	return l.Time >= briefLoad && l.RunQueue >= 0.5*l.Time && l.Available() <= 0.6*l.Capacity
}
