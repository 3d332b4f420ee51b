package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// Blocked is the goroutines that were asleep at one line as the trace ended. That line is
// their innermost in the main module.
type Blocked struct {
	Function   string  `json:"function"`
	Line       string  `json:"line"`
	On         Blocker `json:"on"`
	Goroutines int64   `json:"goroutines"`
	Nanos      int64   `json:"for_ns,omitempty"` // that they have been there, on average

	site   symbol.Site
	inTest bool // they run a test's function
}

// A Blocker is what a goroutine sleeps on.
type Blocker string

// blockers has the name of each, and how a sentence says it.
var blockers = map[format.Doing]struct {
	name   Blocker
	phrase string
}{
	format.ChanSend:    {"channel", "on a channel"},
	format.ChanReceive: {"channel", "on a channel"},
	format.Select:      {"channel", "on a channel"},
	format.Cond:        {"Cond", "on a Cond"},
	format.WaitGroup:   {"WaitGroup", "on a WaitGroup"},
	format.LockWait:    {"lock", "on a lock"},
	format.Network:     {"network", "on the network"},
	format.TimeSleep:   {"sleep", "in time.Sleep"},
	format.Syscall:     {"syscall", "in a system call"},
	format.Cgo:         {"cgo", "in C"},
}

// Phrase says what b is blocked on, as it follows "blocked".
func (b *Blocked) Phrase() string {
	for _, blocker := range blockers {
		if blocker.name == b.On {
			return blocker.phrase
		}
	}
	return ""
}

// Site returns the line.
func (b *Blocked) Site() symbol.Site { return b.site }

func (b *Blocked) describe() string {
	text := fmt.Sprintf("%s %s in %s", spell.Plural(b.Goroutines, "goroutine"), b.Phrase(), spell.Mention(b.site))
	if b.Nanos >= format.HangTime {
		text += " for " + spell.Duration(b.Nanos)
	}
	return text
}

// A lastCensus is where the goroutines were as the trace ended.
type lastCensus struct {
	places map[place]*sleepers

	timedOut  bool // a test did
	allAsleep bool
}

type place struct {
	site symbol.Site
	on   Blocker
}

// sleepers are the goroutines at one place.
type sleepers struct {
	count   int64
	since   float64 // the sum of the times at which they came
	isTimed bool    // those are known
	inTest  bool
}

func (c *lastCensus) add(seen *blame.Sighting) {
	c.allAsleep = c.allAsleep || seen.AllAsleep
	if seen.Stack == nil {
		return
	}
	c.timedOut = c.timedOut || seen.Stack.Has("testing.(*M).startAlarm.func1")
	own := seen.Stack.Own
	blocker, isBlocked := blockers[seen.Doing]
	if !isBlocked || seen.Woken > seen.More || own.Origin != symbol.Main || seen.Stack.Has("testing.(*M).Run") {
		return
	}
	key := place{own.Site(), blocker.name}
	if c.places == nil {
		c.places = map[place]*sleepers{}
	}
	if c.places[key] == nil {
		c.places[key] = new(sleepers)
	}
	s, count := c.places[key], 1+seen.More-seen.Woken
	s.count += count
	s.since += float64(count) * float64(seen.Since)
	s.isTimed = s.isTimed || seen.Since < seen.Time

	// A test that waits for its subtests, or for its turn, is not where the trouble is.
	isIdle := seen.Stack.Has("testing.(*T).Run") || seen.Stack.Has("testing.(*T).Parallel")
	s.inTest = s.inTest || seen.Stack.Has("testing.tRunner") && !isIdle
}

// blocked returns the places, those with most goroutines first.
func (c *lastCensus) blocked(t *query.Totals) []Blocked {
	list := []Blocked{}
	for key, s := range c.places {
		b := Blocked{Function: key.site.Function, Line: key.site.Place(), On: key.on, Goroutines: s.count}
		b.site = key.site
		b.inTest = s.inTest
		if s.isTimed {
			b.Nanos = max(t.End-int64(s.since/float64(s.count)), 0)
		}
		list = append(list, b)
	}
	slices.SortFunc(list, func(a, b Blocked) int {
		return cmp.Or(cmp.Compare(b.Goroutines, a.Goroutines), a.site.Compare(b.site), cmp.Compare(a.On, b.On))
	})
	return list
}
