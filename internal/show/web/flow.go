package web

import (
	"fmt"
	"slices"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/flow"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/explain/verdict"
	"github.com/lcttrace/lcttrace/internal/query"
)

const (
	maxNodes      = 16
	maxStageParts = 6
)

// A picture is the flow: who waits for whom.
type picture struct {
	Nodes []node `json:"nodes"` // the most important first
	Edges []edge `json:"edges"`
}

// A node is a part of the flow.
type node struct {
	Kind    nodeKind `json:"kind"`
	Name    string   `json:"name"`
	Text    string   `json:"text"` // on how busy it is
	Busy    float64  `json:"busy"`
	IsLimit bool     `json:"limit,omitempty"`

	// These are for a stage.
	Started string `json:"started,omitempty"` // its go statement
	Total   int64  `json:"total_ns,omitempty"`
	Parts   []step `json:"parts,omitempty"`
}

type nodeKind string

const (
	requestNode nodeKind = "request"
	stageNode   nodeKind = "stage"
	workNode    nodeKind = "goroutines" // that come and go
	classNode   nodeKind = "class"      // of locks or queues
	otherNode   nodeKind = "other"      // the CPUs, or a limit that has no events
)

type edge struct {
	From    int     `json:"from"`
	To      int     `json:"to"`
	Share   float64 `json:"share"`
	IsInput bool    `json:"input,omitempty"`
}

// A painter makes a picture.
type painter struct {
	*verdict.Report
	totals  *query.Totals
	library *library
}

func (p painter) picture(m *model) picture {
	limit := p.Verdict.Limit
	if p.Verdict.Lock != "" {
		limit = p.Model.ClassLimit(p.Verdict.Lock)
	}
	drawn := p.Model.Picture(limit, maxNodes)
	if drawn.IsCut {
		m.omit("The flow has only the %d parts that are nearest to its limit.", maxNodes)
	}
	out := picture{Nodes: []node{}, Edges: []edge{}}
	for i, n := range drawn.Nodes {
		out.Nodes = append(out.Nodes, p.node(n))
		out.Nodes[i].Name = spell.Clean(out.Nodes[i].Name)
		out.Nodes[i].IsLimit = i == 0 && limit != nil && p.Verdict.Kind != verdict.Unclear
	}
	for _, e := range drawn.Edges {
		from, to := slices.Index(drawn.Nodes, e.From), slices.Index(drawn.Nodes, e.To)
		out.Edges = append(out.Edges, edge{from, to, e.Share, e.IsInput})
	}
	return out
}

func (p painter) node(n flow.Node) node {
	switch {
	case n.Flow == nil:
		return p.limitNode(n.Limit)
	case n.Flow.Requests != nil:
		r := n.Flow.Requests
		text := fmt.Sprintf("%s, mean %s", spell.Plural(r.Count, "request"), spell.Duration(r.Nanos/max(r.Count, 1)))
		return node{Kind: requestNode, Name: n.Flow.Name, Text: text}
	case p.Stage(n.Flow.Group) != nil:
		return p.stageNode(p.Stage(n.Flow.Group))
	default:
		text := fmt.Sprintf("short-lived, %s at a time", spell.Count(n.Flow.Group.Goroutines()))
		return node{Kind: workNode, Name: explain.FlowName(n.Flow), Text: text}
	}
}

func (p painter) stageNode(s *explain.Stage) node {
	n := node{Kind: stageNode, Name: explain.StageName(s.Group)}
	n.Started = s.Started.Place()
	n.Busy = s.Busy
	n.Total = s.Total
	busy := "busy"
	if f := p.Verdict.Sufferers; f != nil {
		var isOfOne bool
		if n.Busy, isOfOne = f.Busy(s.Group); isOfOne {
			busy = "one busy"
		}
	}
	n.Text = fmt.Sprintf("%s, %s %s", spell.Plural(s.Goroutines, "goroutine"), busy, explain.Percent(n.Busy))
	for _, part := range s.MainParts(maxStageParts) {
		n.Parts = append(n.Parts, p.library.linkedStep(&part))
	}
	return n
}

// share returns which part of the time so many nanoseconds of c are. Like the verdict, it leaves out idle time.
func (p painter) share(c *flow.Class, nanos float64) float64 {
	if f := p.Verdict.Sufferers; f != nil {
		return min(f.During(c, nanos), 1)
	}
	return min(nanos/float64(max(p.totals.Duration(), 1)), 1)
}

func (p painter) limitNode(x *flow.Limit) node {
	load := &p.totals.Load
	if f := p.Verdict.Sufferers; f != nil {
		load = &f.Load
	}
	switch {
	case x.Kind == flow.CPUs && load.Capacity > 0:
		busy := min(load.CPU/load.Capacity, 1)
		return node{Kind: otherNode, Name: "the CPUs", Busy: busy, Text: explain.Percent(busy) + " used by the program"}
	case x.Kind == flow.CPUs:
		return node{Kind: otherNode, Name: "the CPUs"}
	case x.Kind == flow.Peers:
		return node{Kind: otherNode, Name: "other requests"}
	case x.Class == nil:
		return node{Kind: otherNode, Name: x.Name}
	case x.Kind == flow.Lock:
		busy := p.share(x.Class, x.Class.Busy)
		return node{Kind: classNode, Name: x.Name, Busy: busy, Text: "lock, held at least " + explain.Percent(busy)}
	default:
		busy := p.share(x.Class, x.Class.Wall)
		text := fmt.Sprintf("%s, full %s", p.Lock(x.Name).Queue, explain.Percent(busy))
		return node{Kind: classNode, Name: x.Name, Busy: busy, Text: text}
	}
}
