// Package report turns an analysis into what the commands print. Each report is
// a value that marshals to its JSON and has a Print method for a terminal.
package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Row is the waiting that has one value for each aspect.
type Row struct {
	Key   map[string]string `json:"key"`
	Nanos int64             `json:"wait_ns"`
	Waits int64             `json:"waits"`
	Max   int64             `json:"max_ns"`
}

// A Grouping is "report --by".
type Grouping struct {
	explain.Totals
	Rows []Row `json:"rows"`

	tree     *query.Tree
	limit    int
	filtered bool
}

// Default limits on a Grouping.
const (
	JSONRows     = 1000
	treeChildren = 10
)

// NewGrouping groups the waiting by aspects. limit, if not 0, replaces the
// default limits on rows and on the children of a node.
func NewGrouping(t query.Source, f query.Filter, aspects []query.Aspect, limit int) (*Grouping, error) {
	tree := query.NewTree(aspects, query.Measure{})
	totals, err := t.Analyze(f, tree.Observer())
	return newGrouping(tree, totals, limit, f.IsSet()), err
}

// NewQueueGrouping is [NewGrouping] for the waiting in queues. Its rows add up to that.
func NewQueueGrouping(t query.Source, f query.Filter, aspects []query.Aspect, limit int) (*Grouping, error) {
	tree := query.NewTree(aspects, query.Measure{})
	totals, err := t.Analyze(f, tree.QueueObserver())
	return newGrouping(tree, totals, limit, f.IsSet()), err
}

func newGrouping(tree *query.Tree, totals *query.Totals, limit int, filtered bool) *Grouping {
	g := &Grouping{
		Totals:   explain.NewTotals(totals),
		Rows:     []Row{},
		tree:     tree,
		limit:    cmp.Or(limit, treeChildren),
		filtered: filtered,
	}
	limit = cmp.Or(limit, JSONRows)
	add := func(n *query.Node, keys []string) {
		row := Row{map[string]string{}, n.Nanos, query.Round(min(n.Waits, tree.Root.Waits)), n.Max}
		for i, a := range tree.Aspects {
			row.Key[a.Name] = keys[i]
		}
		g.Rows = append(g.Rows, row)
	}
	var rest query.Node
	for _, leaf := range tree.Root.Leaves() {
		if len(g.Rows) < limit && leaf.Example != nil {
			add(leaf, leaf.Keys())
		} else {
			rest.Absorb(leaf)
		}
	}
	if rest.Waits > 0 {
		add(&rest, slices.Repeat([]string{query.Other}, len(tree.Aspects)))
	}
	return g
}

// Print draws the drill-down tree.
func (g *Grouping) Print(p *term.Page) {
	if printHead(p, &g.Totals, g.filtered) {
		g.printTree(p, "waiting", "waits")
	}
	if g.Queued > 0 && g.tree.Root.Nanos == g.Nanos {
		p.Line(term.Faint, "These are the locks: see --queues.")
	}
	printCaveats(p, &g.Totals)
	printNote(p, g.NoCauses)
}

func (g *Grouping) printTree(p *term.Page, time, count string) {
	var names []string
	for _, a := range g.tree.Aspects {
		names = append(names, a.Name)
	}
	p.Gap()
	p.Line(term.Faint, "%5s %8s %9s %8s  %s",
		"share", time, count, "max", spell.Fit(strings.Join(names, " > "), keyWidth))
	g.printChildren(p, &g.tree.Root, 0)
}

const keyWidth = term.Width - 35

func (g *Grouping) printChildren(p *term.Page, parent *query.Node, depth int) {
	children := parent.Children()
	if len(children) > g.limit+1 {
		rest := &query.Node{Key: "(" + spell.Count(len(children)-g.limit) + " more)"}
		for _, n := range children[g.limit:] {
			rest.Absorb(n)
		}
		rest.Waits = min(rest.Waits, parent.Waits)
		children = append(children[:g.limit], rest)
	}
	indent := strings.Repeat("  ", min(depth, 12))
	style := term.Plain
	if depth == 0 && len(g.tree.Aspects) > 1 {
		style = term.Bold
	}
	for _, n := range children {
		lines := describe(n, g.tree.Aspects[depth], keyWidth-len(indent))
		p.Line(style, "%5s %8s %9s %8s  %s%s",
			spell.Percent(n.Nanos, g.tree.Root.Nanos), spell.Duration(n.Nanos), spell.Count(n.Waits),
			spell.Duration(n.Max), indent, lines[0])
		for _, line := range lines[1:] {
			p.Line(term.Faint, "%35s%s%s", "", indent, line)
		}
		if depth+1 < len(g.tree.Aspects) {
			g.printChildren(p, n, depth+1)
		}
	}
}

// describe spells a node's key. A stack takes a line for each frame.
func describe(n *query.Node, a query.Aspect, width int) (lines []string) {
	if n.Example == nil {
		return []string{spell.Fit(n.Key, width)}
	}
	switch caller := a.Caller(n.Example); a.Form {
	case query.Function:
		return []string{spell.Fit(symbol.Short(n.Key), width)}
	case query.Line:
		return []string{spell.Site(a.Site(n.Example), width)}
	case query.Stack:
		if caller.Asleep != "" {
			lines = append(lines, spell.Site(caller.Calls()[0], width))
		}
		for _, f := range caller.Stack.Frames {
			lines = append(lines, spell.Site(f.Site(), width))
		}
		return lines
	default:
		return []string{spell.Fit(n.Key, width)}
	}
}

// printHead says what the trace is of, and reports whether anybody waited.
func printHead(p *term.Page, t *explain.Totals, filtered bool) bool {
	who := spell.Count(len(t.Processes)) + " processes"
	if len(t.Processes) == 1 {
		who = t.Processes[0]
	}
	switch {
	case t.Queued > 0:
		p.Wrap(term.Bold, "", "%s: %s of waiting in queues and %s for locks, over %s",
			who, spell.Duration(t.Queued), spell.Duration(t.Nanos), spell.Duration(t.Duration))
		return true
	case t.Waits > 0 || t.Nanos > 0:
		p.Wrap(term.Bold, "", "%s: %s of waiting in %s, over %s",
			who, spell.Duration(t.Nanos), spell.Plural(t.Waits, "wait"), spell.Duration(t.Duration))
		return true
	case filtered:
		p.Wrap(term.Bold, "", "%s: no waiting matches the filter.", who)
	default:
		p.Wrap(term.Bold, "", "%s: no contention in the %s that was recorded.", who, spell.Duration(t.Duration))
		unseen := "the runtime's own locks, atomics and shared cache lines"
		if !t.SeesQueues {
			unseen = "queues, " + unseen
		}
		p.Wrap(term.Faint, "", "Not looked at: %s.", unseen)
	}
	return false
}

func printCaveats(p *term.Page, t *explain.Totals) {
	for i, caveat := range t.Caveats() {
		if i == 0 {
			p.Gap()
		}
		p.Wrap(term.Warning, "", "%s", caveat)
	}
}

// printNote prints a paragraph on what the trace lacks, unless it is "".
func printNote(p *term.Page, note string) {
	if note != "" {
		p.Gap()
		p.Wrap(term.Faint, "", "%s", note)
	}
}
