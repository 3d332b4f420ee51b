package rt

import "github.com/lcttrace/lcttrace/internal/record/sample"

// A Pause is one stop of the world, on the clock of [Nanotime].
type Pause struct {
	ID         uint64
	Start, End int64
	Reason     string
}

// A Goroutine is one as another has found it. It is valid during the call that yields it.
type Goroutine struct {
	sample.Goroutine
	Labels  *Labels
	Request *Request
	Lock    Lock // or the queue, for which it waits
}
