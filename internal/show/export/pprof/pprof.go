// Package pprof exports waiting as a profile, in the form of Go's mutex profile.
package pprof

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Builder collects one profile.
type Builder struct {
	*query.Tree
	side    Side
	aspects []query.Aspect // the lock, the stack, and the other labels
}

// A Side says whose stacks a profile has.
type Side string

// The sides.
const (
	Holder Side = "holder"
	Waiter Side = "waiter"
	Root   Side = "root"
	Cause  Side = "cause"
	Path   Side = "path" // the causes of the time of requests, with or without a lock
)

// otherSides are the labels that a profile of each side has, beside the lock.
var otherSides = map[Side][]string{
	Holder: {"waiter"},
	Waiter: {"holder"},
	Root:   {"holder", "waiter"},
	Cause:  {"cause", "holder"},
	Path:   {"cause", "request", "waiter"},
}

// stackAspect is the place of the stack among a builder's aspects.
const stackAspect = 1

// New returns a builder of the stacks of one side. The lock and the other side
// are labels, and so are the aspects in labels.
func New(side Side, labels []string) (*Builder, error) {
	others, ok := otherSides[side]
	if !ok {
		return nil, fmt.Errorf("unknown side %q: choose from holder, waiter, root, cause, path", side)
	}
	stack := string(side) + "-stack"
	if side == Path {
		stack = "cause-stack"
	}
	names := append([]string{"lock", stack}, others...)
	for _, name := range labels {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	aspects, err := query.ParseAspects(strings.Join(names, ","))
	if err != nil {
		return nil, err
	}
	levels := []query.Aspect{aspects[0], query.Joined(aspects[stackAspect:])}
	return &Builder{query.NewTree(levels, query.Measure{}), side, aspects}, nil
}

// Observer returns the observer that fills b, with the waits in queues too.
func (b *Builder) Observer() query.Observer {
	if b.side == Path {
		return query.Observer{Aspects: b.aspects, Path: b.PathObserver().Path}
	}
	return query.Observer{Aspects: b.aspects, Wait: b.AddWait, Queue: b.AddWait}
}

// notInKey matches what some servers refuse in a label's key.
var notInKey = regexp.MustCompile(`\W`)

// Profile returns what b has seen. Its delay adds up to the waiting for locks and in queues.
// lockFrame adds the lock as the innermost frame, for viewers that ignore labels.
func (b *Builder) Profile(t *query.Totals, lockFrame bool) *profile.Profile {
	contentions := &profile.ValueType{Type: "contentions", Unit: "count"}
	mapping := &profile.Mapping{
		ID:              1,
		HasFunctions:    true,
		HasFilenames:    true,
		HasLineNumbers:  true,
		HasInlineFrames: true,
	}
	p := &profile.Profile{
		SampleType:    []*profile.ValueType{contentions, {Type: "delay", Unit: "nanoseconds"}},
		PeriodType:    contentions,
		Period:        1,
		TimeNanos:     t.Origin + t.Start,
		DurationNanos: t.Duration(),
		Mapping:       []*profile.Mapping{mapping},
		Comments:      new(explain.NewTotals(t)).Caveats(),
	}
	if why := explain.NewTotals(t).NoCauses; why != "" && b.side == Cause {
		p.Comments = append(p.Comments, why)
	}
	if why := explain.WhyNoPaths(t); why != "" && b.side == Path {
		p.Comments = append(p.Comments, why)
	}
	locate := locator(p)
	var count float64 // rounded as it accumulates, so that the total is right
	for _, leaf := range b.Root.Leaves() {
		before := query.Round(count)
		count += leaf.Count
		s := &profile.Sample{Label: b.labels(leaf), Value: []int64{query.Round(count) - before, leaf.Nanos}}
		for _, site := range b.stack(leaf, lockFrame) {
			s.Location = append(s.Location, locate(site))
		}
		p.Sample = append(p.Sample, s)
	}
	return p
}

func (b *Builder) labels(leaf *query.Node) map[string][]string {
	labels := map[string][]string{}
	for i, a := range b.aspects {
		value := leaf.Keys()[0]
		if i == stackAspect || i > 0 && leaf.Example == nil {
			continue
		} else if i > 0 {
			value = a.Value(leaf.Example)
		}
		labels[notInKey.ReplaceAllString(a.Name, "_")] = []string{strings.ToValidUTF8(value, "?")}
	}
	if leaf.Example != nil && leaf.Example.Queue != "" {
		labels["queue"] = []string{string(leaf.Example.Queue)}
	}
	return labels
}

func (b *Builder) stack(leaf *query.Node, lockFrame bool) (sites []symbol.Site) {
	if lockFrame {
		sites = append(sites, symbol.Site{Function: leaf.Keys()[0]})
	}
	if leaf.Example == nil {
		return append(sites, symbol.Site{Function: query.Other})
	}
	return append(sites, b.aspects[stackAspect].Caller(leaf.Example).Calls()...)
}

// locator returns a function that gives each logical frame a location of its own.
func locator(p *profile.Profile) func(symbol.Site) *profile.Location {
	locations := map[symbol.Site]*profile.Location{}
	functions := map[symbol.Site]*profile.Function{}
	return func(site symbol.Site) *profile.Location {
		if locations[site] != nil {
			return locations[site]
		}
		whole := symbol.Site{Function: site.Function, File: site.File}
		if functions[whole] == nil {
			// With a SystemName pprof would take "(handoff)" for a C++ argument list.
			functions[whole] = &profile.Function{
				ID:       uint64(len(p.Function) + 1),
				Name:     strings.ToValidUTF8(site.Function, "?"),
				Filename: strings.ToValidUTF8(site.File, "?"),
			}
			p.Function = append(p.Function, functions[whole])
		}
		locations[site] = &profile.Location{
			ID:      uint64(len(p.Location) + 1),
			Mapping: p.Mapping[0],
			Line:    []profile.Line{{Function: functions[whole], Line: int64(site.Line)}},
		}
		p.Location = append(p.Location, locations[site])
		return locations[site]
	}
}
