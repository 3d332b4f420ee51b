package rt

import "time"

// In a patched GOROOT another file takes this one's place.

// An Alarm is a [Signal] for which its one goroutine waits only so long.
type Alarm struct{ signal *Signal }

// NewAlarm returns an alarm that is not raised.
func NewAlarm() *Alarm { return &Alarm{NewSignal()} }

// Raise ends the current Wait, or else the next. It never blocks.
//
//go:norace
func (a *Alarm) Raise() { a.signal.Raise() }

// Wait returns after d, or as soon as the alarm is raised. It lowers the alarm.
func (a *Alarm) Wait(d time.Duration) (raised bool) {
	timer := time.AfterFunc(d, a.Raise)
	a.signal.Wait()
	return timer.Stop()
}

// A Bell is the [Signal] that tells the writer of news. In a patched GOROOT the sampler raises it too,
// and the scheduler raises the writer's [Alarm].
type Bell = Signal

// NewBell returns that of a new writer.
func NewBell() *Bell { return NewSignal() }
