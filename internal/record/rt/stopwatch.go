package rt

// A Stopwatch measures the CPU time of the goroutine that has started it. Where that has changed
// threads, or the system has no clock for one, it gives the time that has passed, which is more.
type Stopwatch struct {
	thread     int
	wall, used int64
}

// StartStopwatch starts one.
func StartStopwatch() Stopwatch {
	id := thread()
	return Stopwatch{id, Nanotime(), threadTime(id)}
}

// Read returns the nanoseconds since the start.
func (s Stopwatch) Read() int64 {
	wall := Nanotime() - s.wall
	if s.used == 0 || thread() != s.thread {
		return wall
	}
	return min(threadTime(s.thread)-s.used, wall)
}
