// Package pprof exports waiting as a profile, in the form of Go's mutex profile.
package pprof

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
)

// A Builder collects one profile.
type Builder struct{ *blame.Tree }

// New returns a builder of the stacks of one side: "holder", "waiter" or "root".
// The lock and the other side are labels, and so are the aspects in labels.
func New(side string, labels []string) (*Builder, error) {
	others, ok := map[string][]string{"holder": {"waiter"}, "waiter": {"holder"}, "root": {"holder", "waiter"}}[side]
	if !ok {
		return nil, fmt.Errorf("unknown side %q: choose from holder, waiter, root", side)
	}
	names := append([]string{"lock", side + "-stack"}, others...)
	for _, name := range labels {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	aspects, err := blame.ParseAspects(strings.Join(names, ","))
	return &Builder{blame.NewTree(aspects)}, err
}

// notInKey matches what some servers refuse in a label's key.
var notInKey = regexp.MustCompile(`\W`)

// Profile returns what b has seen. Its delay adds up to the total waiting.
// lockFrame adds the lock as the innermost frame, for viewers that ignore labels.
func (b *Builder) Profile(t *blame.Totals, lockFrame bool) *profile.Profile {
	contentions := &profile.ValueType{Type: "contentions", Unit: "count"}
	p := &profile.Profile{
		SampleType: []*profile.ValueType{contentions, {Type: "delay", Unit: "nanoseconds"}},
		PeriodType: contentions, Period: 1, TimeNanos: t.Origin + t.Start, DurationNanos: t.Duration(),
		Mapping:  []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}},
		Comments: new(explain.NewTotals(t)).Caveats(),
	}
	locate := locator(p)
	var count float64 // rounded as it accumulates, so that the total is right
	for _, leaf := range b.Leaves() {
		s := &profile.Sample{Label: map[string][]string{}, Value: []int64{explain.Round(count+leaf.Count) - explain.Round(count), leaf.Nanos}}
		count += leaf.Count
		for i, key := range leaf.Keys() {
			if i != 1 {
				s.Label[notInKey.ReplaceAllString(b.Aspects[i].Name, "_")] = []string{strings.ToValidUTF8(key, "?")}
			}
		}
		for _, site := range b.stack(leaf, lockFrame) {
			s.Location = append(s.Location, locate(site))
		}
		p.Sample = append(p.Sample, s)
	}
	return p
}

func (b *Builder) stack(leaf *blame.Node, lockFrame bool) (sites []explain.Site) {
	if lockFrame {
		sites = append(sites, explain.Site{Function: leaf.Keys()[0]})
	}
	if leaf.Example == nil {
		return append(sites, explain.Site{Function: blame.Other})
	}
	party := b.Aspects[1].Party(leaf.Example.Wait, leaf.Example.Blame)
	if party.Asleep != "" {
		sites = append(sites, explain.Site{Function: "(" + party.Asleep + ")"})
	}
	return append(sites, explain.Calls(party.Stack)...)
}

// locator returns a function that gives each logical frame a location of its own.
func locator(p *profile.Profile) func(explain.Site) *profile.Location {
	locations, functions := map[explain.Site]*profile.Location{}, map[explain.Site]*profile.Function{}
	return func(site explain.Site) *profile.Location {
		if locations[site] != nil {
			return locations[site]
		}
		whole := explain.Site{Function: site.Function, File: site.File}
		if functions[whole] == nil {
			// With a SystemName pprof would take "(handoff)" for a C++ argument list.
			functions[whole] = &profile.Function{
				ID: uint64(len(p.Function) + 1), Name: strings.ToValidUTF8(site.Function, "?"), Filename: strings.ToValidUTF8(site.File, "?"),
			}
			p.Function = append(p.Function, functions[whole])
		}
		locations[site] = &profile.Location{
			ID: uint64(len(p.Location) + 1), Mapping: p.Mapping[0], Line: []profile.Line{{Function: functions[whole], Line: int64(site.Line)}},
		}
		p.Location = append(p.Location, locations[site])
		return locations[site]
	}
}
