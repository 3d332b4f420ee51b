package query

import (
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Source is a trace that can be analysed.
type Source interface {
	Analyze(Filter, ...Observer) (*Totals, error)
}

// An Observer is told of what passes the filter. Any function may be nil, and
// arguments last as those of a blame.Observer do.
type Observer struct {
	// Aspects are those by which the observer tells callers apart.
	Aspects []Aspect

	Wait  func(*blame.Wait)
	Queue func(*blame.Wait)
	Hold  func(*blame.Hold)
	Loan  func(*blame.Hold)
	Sleep func(*blame.Sleep)
	Note  func(*blame.Note)

	// Path gets whole paths. The steps that do not pass the filter have no shares.
	Path func(*blame.Path)

	// Unfiltered returns an observer of everything in the time range. It is for
	// a search that must see all to find what matches, as that for cycles does.
	Unfiltered func(*Matcher) blame.Observer
}

// Totals describe a whole analysis. The waiting is that which passed the filter.
type Totals struct {
	blame.Coverage
	Nanos            int64
	Queued           int64 // in pools and backlogs, which Nanos leaves out
	Waits            float64
	OpenWaits        int
	Runnable, Paused int64
	Thinned          bool
	QueuesThinned    bool
	SleepsSampled    bool
	WantsCauses      bool // an aspect in use has to do with them

	// Unmatchable, if set, keeps waiting from matching the filter, which asks for a request.
	Unmatchable *format.Omission
}

// Options say what to analyse.
type Options struct {
	Filter Filter
	Origin int64 // time zero, in Unix nanoseconds; by default that of the first chunk
	Fleet  bool  // there are several processes
	Live   bool  // the observers are read as the chunks come
}

// An Analysis takes chunks, and tells its observers what passes the filter.
type Analysis struct {
	*blame.Analysis
	matcher     Matcher
	observers   []Observer
	unfiltered  []blame.Observer
	totals      Totals
	wantsCauses bool
}

// New returns an analysis that has seen nothing.
func New(o Options, observers ...Observer) *Analysis {
	a := &Analysis{matcher: Matcher{filter: o.Filter}, observers: observers}
	options := blame.Options{From: o.Filter.From, To: o.Filter.To, Origin: o.Origin, Fleet: o.Fleet}
	options.Prompt = o.Live
	options.LabelValues = map[string]map[string]bool{}
	for _, c := range o.Filter.Where {
		c.Aspect.require(&options)
	}
	all := blame.Observer{Wait: a.wait, Queue: a.queue, Note: a.note, Sighting: a.sighting}
	for _, observer := range observers {
		for _, aspect := range observer.Aspects {
			aspect.require(&options)
		}
		var unfiltered blame.Observer
		if observer.Unfiltered != nil {
			unfiltered = observer.Unfiltered(&a.matcher)
			a.unfiltered = append(a.unfiltered, unfiltered)
		}
		if unfiltered.Nest != nil {
			all.Nest = a.nest
		}
		if observer.Sleep != nil {
			all.Sleep = a.sleep
		}
		if unfiltered.Stint != nil {
			all.Stint = a.stint
		}
		if observer.Loan != nil {
			all.Loan = a.loan
		}
		if observer.Path != nil || unfiltered.Path != nil {
			all.Path = a.path
		}
		if observer.Hold != nil || unfiltered.Hold != nil { // holds cost time
			all.Hold = a.hold
		}
	}
	a.wantsCauses = options.Causes
	a.Analysis = blame.New(options, all)
	return a
}

// require makes the analysis tell callers apart as a does.
func (a Aspect) require(o *blame.Options) {
	if a.reads&ofCause != 0 {
		o.Causes = true
	}
	if a.Form == Request {
		o.Requests = true
	}
	if a.Form == Goroutine {
		o.Goroutines = true
	}
	if a.Form == Label && !slices.Contains(o.LabelKeys, a.label) {
		o.LabelKeys = append(o.LabelKeys, a.label)
		o.LabelValues[a.label] = a.only
	}
	if a.Name == "chain" {
		o.Chains = true
	}
}

// Totals returns the totals so far. Open waits join them at Finish or Cut.
func (a *Analysis) Totals() *Totals {
	t := a.totals
	t.Coverage = a.Coverage()
	t.Runnable = min(t.Runnable, t.Nanos)
	t.WantsCauses = a.wantsCauses
	t.CountsCut = t.CountsCut && slices.ContainsFunc(a.observers, func(o Observer) bool { return o.Note != nil })
	if slices.ContainsFunc(a.matcher.filter.Where, func(c Condition) bool { return c.Aspect.Form == Request }) {
		t.Unmatchable = t.Omissions.Find(format.OmittedRequests, format.OmittedRoutes)
	}
	return &t
}

func tell[T any](observe func(*T), what *T) {
	if observe != nil {
		observe(what)
	}
}

func (a *Analysis) wait(w *blame.Wait) {
	for i := range a.unfiltered {
		tell(a.unfiltered[i].Wait, w)
	}
	if !a.matcher.narrow(w) {
		return
	}
	t := &a.totals
	t.Nanos += w.Nanos
	t.Waits += w.Weight
	t.Runnable += w.Runnable
	t.Paused += w.Paused
	t.Thinned = t.Thinned || w.Thinned
	if w.Open {
		t.OpenWaits += w.Goroutines()
	}
	for i := range a.observers {
		tell(a.observers[i].Wait, w)
	}
}

func (a *Analysis) queue(w *blame.Wait) {
	for i := range a.unfiltered {
		tell(a.unfiltered[i].Queue, w)
	}
	if !a.matcher.narrow(w) {
		return
	}
	a.totals.Queued += w.Nanos
	a.totals.QueuesThinned = a.totals.QueuesThinned || w.Thinned
	for i := range a.observers {
		tell(a.observers[i].Queue, w)
	}
}

func (a *Analysis) sighting(s *blame.Sighting) {
	for i := range a.unfiltered {
		tell(a.unfiltered[i].Sighting, s)
	}
}

func (a *Analysis) stint(s *blame.Stint) {
	for i := range a.unfiltered {
		tell(a.unfiltered[i].Stint, s)
	}
}

func (a *Analysis) hold(h *blame.Hold) {
	for i := range a.unfiltered {
		tell(a.unfiltered[i].Hold, h)
	}
	if a.matcher.hold(h) {
		for i := range a.observers {
			tell(a.observers[i].Hold, h)
		}
	}
}

func (a *Analysis) loan(h *blame.Hold) {
	if a.matcher.hold(h) {
		for i := range a.observers {
			tell(a.observers[i].Loan, h)
		}
	}
}

func (a *Analysis) nest(h *blame.Hold, others []*blame.Hold) {
	for _, o := range a.unfiltered {
		if o.Nest != nil {
			o.Nest(h, others)
		}
	}
}

func (a *Analysis) sleep(s *blame.Sleep) {
	if a.matcher.sleep(s) {
		a.totals.SleepsSampled = a.totals.SleepsSampled || s.Sampled
		for i := range a.observers {
			tell(a.observers[i].Sleep, s)
		}
	}
}

func (a *Analysis) path(p *blame.Path) {
	for i := range a.unfiltered {
		tell(a.unfiltered[i].Path, p)
	}
	if a.matcher.narrowPath(p) {
		for i := range a.observers {
			tell(a.observers[i].Path, p)
		}
	}
}

func (a *Analysis) note(n *blame.Note) {
	for i := range a.unfiltered {
		tell(a.unfiltered[i].Note, n)
	}
	if a.matcher.note(n) {
		for i := range a.observers {
			tell(a.observers[i].Note, n)
		}
	}
}
