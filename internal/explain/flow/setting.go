package flow

import (
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/graph"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Setting is a well-known bound on how much may go on at once.
type Setting struct {
	Name   string // as the program spells it; "" for a receiver, which has none
	IsRate bool   // it is there to set a pace

	// The function in which callers wait for it, as a part of its name. If they wait for what the recorder does not
	// know as a pool, then the setting names that.
	waitsIn, names string

	// While goroutines from this function take as long, callers wait for those, and another setting would help.
	dialler, forDials string
}

var settings = []*Setting{
	{Name: "SetMaxOpenConns", waitsIn: "database/sql.(*DB).conn"},
	{Name: "errgroup.SetLimit", waitsIn: "/errgroup.(*Group).Go"},
	{Name: "pgxpool's MaxConns", waitsIn: "jackc/puddle/"},
	{Name: "redis's PoolSize", waitsIn: "/pool.(*ConnPool).waitTurn"},
	{Name: "netutil.LimitListener", waitsIn: "/netutil.(*limitListener)."},
	{Name: "the size in semaphore.NewWeighted", waitsIn: "/semaphore.(*Weighted).Acquire"},
	{
		Name: "MaxConnsPerHost", waitsIn: "net/http.(*Transport).getConn", names: "a connection of http.Transport",
		dialler: "net/http.(*Transport).startDialConnForLocked", forDials: "MaxIdleConnsPerHost",
	},
	{
		Name: "the server's grpc.MaxConcurrentStreams", waitsIn: "/transport.(*http2Client).NewStream",
		names: "a stream of its gRPC connection",
	},
	{Name: "the server's MaxConcurrentStreams", waitsIn: ".awaitOpenSlotForStreamLocked", names: "an HTTP/2 stream"},
	{Name: "its rate", waitsIn: "/rate.(*Limiter).wait", names: "a rate.Limiter", IsRate: true},
	{Name: "the size of the ants pool", waitsIn: "/ants/v2.(*poolCommon).retrieveWorker", names: "a worker of ants"},
	{waitsIn: "internal/poll.(*FD).Write", names: receiver},
	{waitsIn: "/transport.(*writeQuota).get", names: receiver},
	{waitsIn: ".awaitFlowControl", names: receiver},
}

// receiver is the name of whatever is at the other end of a connection.
const receiver = "the receiver"

func (s *Setting) how() how {
	if s.names == receiver {
		return sends
	}
	return borrows
}

// A reading is what a stack says of limits.
type reading struct {
	setting *Setting // that it waits for; or nil

	// The classes that it has locked for writing, by the source. On the line of a Lock it may be before that, or
	// after the Unlock, until it has been seen as a holder.
	inside, maybeInside []string
}

// confirm notes that the stack has been that of a holder of the class.
func (r *reading) confirm(class string) {
	if slices.Contains(r.maybeInside, class) && !slices.Contains(r.inside, class) {
		r.inside = append(r.inside, class)
	}
}

var noReading reading

func (c *Collector) read(stack *symbol.Stack) *reading {
	if stack == nil {
		return &noReading
	}
	return c.readings.Get(stack, func() *reading { return newReading(stack) })
}

// settingOf returns the first setting that has a call of the libraries on top of the stack, or nil.
func settingOf(stack *symbol.Stack) *Setting {
	calls := stack.Frames
	if own := slices.IndexFunc(calls, func(f symbol.Frame) bool { return f.Origin == symbol.Main }); own >= 0 {
		calls = calls[:own]
	}
	for _, s := range settings {
		isIn := func(f symbol.Frame) bool { return strings.Contains(f.Name, s.waitsIn) }
		if (s.names == "" || s.names == receiver) && slices.ContainsFunc(calls, isIn) || isIn(stack.Site) {
			return s
		}
	}
	return nil
}

func newReading(stack *symbol.Stack) *reading {
	r := &reading{setting: settingOf(stack)}
	for i, facts := range stack.Facts {
		for _, c := range facts {
			reads := format.Claims{Role: format.Reads, Class: c.Class, Since: c.Since}
			if c.Role != format.Inside || slices.Contains(facts, reads) {
				continue
			}
			r.maybeInside = append(r.maybeInside, c.Class)
			if int(c.Since) < stack.Frames[i].Line {
				r.confirm(c.Class)
			}
		}
	}
	return r
}

// A poolUse is what the waits for one pool say of it.
type poolUse struct {
	setting *Setting                // or nil
	callers map[symbol.Site]float64 // the waiting at each line of the program's
	holders map[int]float64         // that with so many holders
}

// maxCallers bounds those of a pool.
const maxCallers = 64

// notePool notes the part of s that is the wait l, if that is for a pool. If the recorder did not know that,
// notePool returns the setting that names it.
func (c *Collector) notePool(s *blame.Stint, l *graph.Link) (known *Setting) {
	if !l.Doing.IsSleep() && l.Doing != format.Network || l.Stack == nil {
		return nil
	}
	setting := c.read(l.Stack).setting
	var class string
	switch {
	case l.Target != nil && l.Target.Queue == format.Pool:
		class = classOf(l.Target)
	case l.Target == nil && setting != nil && setting.names != "":
		class, known = setting.names, setting
	default:
		return nil
	}
	if c.pools[class] == nil {
		c.pools[class] = &poolUse{callers: map[symbol.Site]float64{}, holders: map[int]float64{}}
	}
	use := c.pools[class]
	if setting != nil {
		use.setting = setting
	}
	if caller := l.Stack.Outside().Own.Site(); len(use.callers) < maxCallers || use.callers[caller] > 0 {
		use.callers[caller] += float64(s.Nanos())
	}
	if l.Holders > 0 {
		use.holders[l.Holders] += float64(s.Nanos())
	}
	return known
}
