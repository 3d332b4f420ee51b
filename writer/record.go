package writer

import (
	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
	"github.com/lcttrace/lcttrace/stackcache"
)

// A Record is an event as the recorder saw it, with nothing looked up yet.
// Whatever it points to must never change.
//
// A record of kind Contend is a whole wait, from Time to End. It becomes two
// events.
type Record struct {
	Time, End rt.Ticks
	Span      rt.Ticks
	Value     int64 // in ticks for a wait
	Lock      *metadata.Lock
	Stack     *stackcache.Entry
	Labels    *rt.Labels
	Goroutine ids.Goroutine
	Creator   uintptr // return address of the go statement
	Kind      format.Kind
	Flags     format.Flags
	Sleep     rt.SleepKind
	Late      bool // a thinned wait whose enter was not the first change in its cell
}
