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

	isStalled bool  // they wait for answers, which used to come and do no longer
	longest   int64 // of the waits there that have ended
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

// A lastCensus is where the goroutines were as the trace ended, and how their earlier waits there had gone.
type lastCensus struct {
	places    map[place]*sleepers
	histories map[symbol.Site]*history

	timedOut  bool // a test did
	allAsleep bool
}

type place struct {
	site symbol.Site
	on   Blocker
}

// sleepers are the goroutines at one place.
type sleepers struct {
	count, asking int64   // all, and those that wait for an answer
	since         float64 // the sum of the times at which they came
	isTimed       bool    // those are known
	inTest        bool
}

// A history is the waits that have ended at one line.
type history struct {
	count, longest, latest int64
}

// maxHistories bounds the lines that have one.
const maxHistories = 1 << 12

func (c *lastCensus) stint(s *blame.Stint) {
	own := &s.Root
	if len(s.Links) > 0 {
		own = &s.Links[0].Span
	}
	if s.IsCut || s.Request != "" {
		return
	}

	if own.Stack == nil || own.Doing == format.Running || own.Doing == format.Runnable {
		return
	}
	site := own.Stack.Own.Site()
	if c.histories[site] == nil && len(c.histories) < maxHistories {
		if c.histories == nil {
			c.histories = map[symbol.Site]*history{}
		}
		c.histories[site] = new(history)
	}
	if h := c.histories[site]; h != nil && own.End != h.latest {
		*h = history{h.count + 1, max(h.longest, own.End-own.Begin), max(h.latest, own.End)}
	}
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
	if seen.IsAsking() {
		s.asking += count
	}

	// A test that waits for its subtests, or for its turn, is not where the trouble is.
	isIdle := seen.Stack.Has("testing.(*T).Run") || seen.Stack.Has("testing.(*T).Parallel")
	s.inTest = s.inTest || seen.Stack.Has("testing.tRunner") && !isIdle
}

// Waits for an answer are a stall if at least fewAnswers have come before, each in under a stallFactor of the time.
const (
	fewAnswers  = 10
	stallFactor = 10
)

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
		if h := c.histories[key.site]; h != nil && 2*s.asking > s.count && h.count >= fewAnswers {
			b.longest = h.longest
			b.isStalled = min(b.Nanos, t.End-h.latest) >= max(format.HangTime, stallFactor*h.longest)
		}
		list = append(list, b)
	}
	slices.SortFunc(list, func(a, b Blocked) int {
		return cmp.Or(cmp.Compare(b.Goroutines, a.Goroutines), a.site.Compare(b.site), cmp.Compare(a.On, b.On))
	})
	return list
}
