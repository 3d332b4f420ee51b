package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

// A Diff compares two traces. It matches locks and holders by name, not by line.
type Diff struct {
	Old explain.Totals `json:"old"`
	New explain.Totals `json:"new"`
	Change
	Locks []LockChange `json:"locks"` // largest change first

	limit int
}

// A Change is nanoseconds of waiting in each second of the two traces.
type Change struct {
	Before int64 `json:"old_wait_ns_per_s"`
	After  int64 `json:"new_wait_ns_per_s"`
}

// A LockChange is the Change of one class.
type LockChange struct {
	Lock string `json:"lock"`
	Change
	Holders []HolderChange `json:"holders"`
}

// A HolderChange is the Change of one function that holds a lock.
type HolderChange struct {
	Holder string `json:"holder"`
	Change
}

func (c Change) size() int64 { return max(c.After-c.Before, c.Before-c.After) }

// NewDiff analyses both traces. limit is the number of locks to print.
func NewDiff(before, after query.Source, f query.Filter, limit int) (*Diff, error) {
	d := &Diff{Locks: []LockChange{}, limit: limit}
	var roots [2]*query.Node
	var err error
	roots[0], d.Old, err = byHolder(before, f)
	if err != nil {
		return nil, err
	}
	roots[1], d.New, err = byHolder(after, f)
	if err != nil {
		return nil, err
	}
	d.Change = d.change(roots)
	for name, lock := range paired(roots) {
		l := LockChange{Lock: name, Change: d.change(lock), Holders: []HolderChange{}}
		for name, holder := range paired(lock) {
			l.Holders = append(l.Holders, HolderChange{name, d.change(holder)})
		}
		slices.SortFunc(l.Holders, func(a, b HolderChange) int {
			return cmp.Or(cmp.Compare(b.size(), a.size()), cmp.Compare(a.Holder, b.Holder))
		})
		d.Locks = append(d.Locks, l)
	}
	slices.SortFunc(d.Locks, func(a, b LockChange) int {
		return cmp.Or(cmp.Compare(b.size(), a.size()), cmp.Compare(a.Lock, b.Lock))
	})
	return d, nil
}

func byHolder(t query.Source, f query.Filter) (*query.Node, explain.Totals, error) {
	tree := query.NewTree(query.By("lock,holder"), query.Measure{})
	totals, err := t.Analyze(f, tree.Observer())
	return &tree.Root, explain.NewTotals(totals), err
}

// paired matches the children of two nodes by key. A missing one is empty.
func paired(parents [2]*query.Node) map[string][2]*query.Node {
	pairs := map[string][2]*query.Node{}
	for _, n := range slices.Concat(parents[0].Children(), parents[1].Children()) {
		pairs[n.Key] = [2]*query.Node{parents[0].Child(n.Key), parents[1].Child(n.Key)}
	}
	return pairs
}

func (d *Diff) change(nodes [2]*query.Node) Change {
	rate := func(nanos, over int64) int64 {
		return query.Round(float64(nanos) * float64(time.Second) / float64(max(over, 1)))
	}
	return Change{rate(nodes[0].Nanos, d.Old.Duration), rate(nodes[1].Nanos, d.New.Duration)}
}

// Print lays out the largest changes.
func (d *Diff) Print(p *term.Page) {
	const width = term.Width - 28
	line := func(style term.Style, c Change, name string) {
		p.Line(style, "%8s %8s %8s  %s", spell.Duration(c.Before), spell.Duration(c.After), c.verdict(), name)
	}
	p.Wrap(term.Plain, "", "Waiting in each second of the trace. The old one lasts %s, the new one %s.",
		spell.Duration(d.Old.Duration), spell.Duration(d.New.Duration))
	p.Gap()
	p.Line(term.Faint, "%8s %8s %8s  %s", "old", "new", "change", "lock > holder")
	line(term.Bold, d.Change, "all locks")
	for _, l := range d.Locks[:min(len(d.Locks), d.limit)] {
		line(term.Bold, l.Change, spell.Fit(l.Lock, width))
		for _, h := range l.Holders[:min(len(l.Holders), shownSites)] {
			line(term.Plain, h.Change, "  "+spell.Fit(spell.Short(h.Holder), width-2))
		}
	}
	for _, caveat := range d.Old.Caveats() {
		p.Wrap(term.Warning, "Old: ", "%s", caveat)
	}
	for _, caveat := range d.New.Caveats() {
		p.Wrap(term.Warning, "New: ", "%s", caveat)
	}
}

func (c Change) verdict() string {
	switch ratio := float64(c.After) / float64(c.Before); {
	case c.After == c.Before, math.Abs(ratio-1) <= 0.005:
		return "same"
	case c.Before == 0:
		return "new"
	case c.After == 0:
		return "gone"
	case ratio >= 10:
		return fmt.Sprintf("%.0fx", math.Min(ratio, 999_999))
	case ratio < 0.01:
		return fmt.Sprintf("%+.1f%%", max(100*(ratio-1), -99.9))
	default:
		return fmt.Sprintf("%+.0f%%", 100*(ratio-1))
	}
}
