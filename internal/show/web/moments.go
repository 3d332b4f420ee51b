package web

import (
	"fmt"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/explain/verdict"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

const (
	momentsOfKinds = 12 // the slowest request of each of the first kinds, and then the next slowest
	momentsOfLocks = 6

	// This much of the middle of a range is shown, and as much again as its margins.
	usualMoment = 200e6
)

const hangID = "end"

// A moment is what the goroutines were doing for a while.
type moment struct {
	ID      string        `json:"id"`
	Title   string        `json:"title"`
	Process string        `json:"process,omitempty"` // if there are several
	Start   int64         `json:"start"`
	End     int64         `json:"end"`
	Lead    ids.Goroutine `json:"lead,omitempty"` // whose way is followed
	Lanes   []*lane       `json:"lanes"`          // the lead, those on its way, and then the busiest
	Omits   bool          `json:"omits"`          // some goroutines

	process  string // its label; "" for whichever comes first
	followed [2]int64
	lanes    map[ids.Goroutine]*lane
	states   int
	isCut    bool // the range may end before the trace does, so a census says nothing of the time after it
	isFull   bool // only those on the way get a further lane
}

// moments is a part of the second pass.
type moments []*moment

// newMoments chooses those that are worth a look.
func newMoments(first *firstPass, o Options) (all moments) {
	t := first.totals
	if !t.HasGraph() {
		return nil
	}
	if o.lead != 0 {
		m := &moment{ID: "lead", Title: fmt.Sprint("Goroutine ", o.lead), Lead: o.lead, process: o.process}
		all.add(m, t.Start, t.End, t)
	}
	if v := &first.report.Verdict; v.Kind == verdict.Hang {
		m := &moment{ID: hangID, Title: "The hang"}
		if worst := first.worstWaits(v.Lock); len(worst) > 0 {
			m.process = worst[0].Process
		}
		all.add(m, t.End-stillFor(first.report)-usualMoment, t.End, t)
	}
	all.addRequests(first.report.Requests, t)
	for _, l := range first.locks[:min(len(first.locks), momentsOfLocks)] {
		if worst := first.worstWaits(l.Name); len(worst) > 0 {
			w := worst[0]
			title := fmt.Sprintf("A wait of %s for %s", spell.Duration(w.Nanos), spell.Clean(l.Name))
			m := &moment{ID: momentID(w.Goroutine, w.Start+w.Nanos), Title: title, Lead: w.Goroutine}
			m.process = w.Process
			all.add(m, w.Start, w.Start+w.Nanos, t)
		}
	}
	middle := &moment{ID: "middle", Title: "All goroutines"}
	if t.End-t.Start > 2*usualMoment {
		middle.Title += ", halfway through"
	}
	half := (t.Start + t.End) / 2
	all.add(middle, half-usualMoment/2, half+usualMoment/2, t)
	for _, m := range all {
		m.isCut = o.Filter.To != 0
	}
	return all
}

// stillFor returns for how long the goroutines that were blocked last have been so.
func stillFor(r *verdict.Report) (nanos int64) {
	for _, b := range r.Blocked {
		if nanos == 0 || b.Nanos > 0 && b.Nanos < nanos {
			nanos = b.Nanos
		}
	}
	return nanos
}

func momentID(g ids.Goroutine, end int64) string { return fmt.Sprintf("%d@%d", g, end) }

func (all *moments) addRequests(kinds []explain.Request, t *query.Totals) {
	room := momentsOfKinds
	for place := range explain.MaxSlow {
		for _, kind := range kinds {
			if place < len(kind.Slow) && room > 0 {
				r := &kind.Slow[place]
				from := spell.Duration(max(r.Start, 0))
				title := fmt.Sprintf("%s: %s, from %s", spell.Clean(r.Name), spell.Duration(r.Latency), from)
				m := &moment{ID: momentID(r.Goroutine, r.Start+r.Latency), Title: title, Lead: r.Goroutine}
				m.process = r.Process
				all.add(m, r.Start, r.Start+r.Latency, t)
				room--
			}
		}
	}
}

// add adds m, whose lead is followed for that time. It shows a margin too.
func (all *moments) add(m *moment, start, end int64, t *query.Totals) {
	m.Start, m.End = around(start, end, t)
	m.followed = [2]int64{start, end}
	m.lanes = map[ids.Goroutine]*lane{}
	*all = append(*all, m)
}

func (all moments) observer() query.Observer {
	if len(all) == 0 {
		return query.Observer{}
	}
	return query.Observer{Unfiltered: func(*query.Matcher) blame.Observer {
		return blame.Observer{Stint: all.stint, Wait: all.wait, Queue: all.wait, Sighting: all.sighting}
	}}
}

// isOf reports whether m has some of that time of the process.
func (m *moment) isOf(p *blame.Process, start, end int64) bool {
	if end < m.Start || start > m.End {
		return false
	}
	if m.process == "" {
		m.process = p.Label
	}
	return m.process == p.Label
}

func (all moments) stint(s *blame.Stint) {
	if s.Step == nil || s.Goroutine == 0 {
		return
	}
	for _, m := range all {
		if m.isOf(s.Step.Lock.Process, s.Begin, s.End) {
			m.addStint(s.Stint)
		}
	}
}

// wait adds the state of a wait that had not ended when the trace did, of which the graph has no span.
func (all moments) wait(w *blame.Wait) {
	for _, m := range all {
		if !w.Open || !m.isOf(w.Lock.Process, w.Start, w.End) {
			continue
		}
		s := state{start: w.Start, end: w.End, doing: format.LockWait, stack: w.Waiter.Stack, isOpen: true}
		s.class = w.Lock.Class.Name
		s.others = int64(w.Goroutines() - 1)
		if len(w.Holders) > 0 {
			s.next = w.Holders[0].Goroutine.ID
		}
		m.addState(w.Goroutine.ID, s, m.followedOf(w.Goroutine.ID == m.Lead, w.Start, w.End))
	}
}

// sighting adds any other state that had not ended.
func (all moments) sighting(seen *blame.Sighting) {
	if seen.Goroutine == 0 || seen.Woken > seen.More || seen.Since == seen.Time {
		return
	}
	for _, m := range all {
		end := max(m.End, seen.Time)
		if m.isCut {
			end = seen.Time
		}
		if l := m.lanes[seen.Goroutine]; m.isOf(seen.Process, seen.Since, end) && (l == nil || !l.isStuck) {
			s := state{start: seen.Since, end: end, doing: seen.Doing, stack: seen.Stack, isOpen: !m.isCut}
			s.others = seen.More - seen.Woken
			m.addState(seen.Goroutine, s, 0)
		}
	}
}

// export adds the moments to m. Each step of detail halves their room.
func (all moments) export(m *model, n *catalog, detail int) {
	m.Moments = append([]*moment{}, all...)
	for _, each := range all {
		each.keepBest(maxLanes)
		if len(m.Processes) > 1 {
			each.Process = spell.Clean(each.process)
		}
		for _, l := range each.Lanes {
			l.export(n, detail)
		}
	}
}
