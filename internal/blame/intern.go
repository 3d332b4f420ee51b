package blame

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/frames"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// maxInterned bounds each table that can grow with the length of a trace. One
// that is full starts afresh, after which equal things may have two addresses.
// That costs time only: rows are matched by their text.
const maxInterned = 1 << 17

func intern[K comparable, V any](table *map[K]*V, key K, create func() *V) *V {
	v := (*table)[key]
	if v == nil {
		if *table == nil || len(*table) >= maxInterned {
			*table = map[K]*V{}
		}
		v = create()
		(*table)[key] = v
	}
	return v
}

// Symbols gives the stacks of many chunks one identity each.
type Symbols struct {
	functions map[Function]*symbol
	stacks    map[string]*Stack
	serial    uint64
}

type symbol struct {
	Function
	serial    uint64
	machinery bool
}

// Stacks returns c's stacks, indexed by reference. The empty ones are nil.
func (y *Symbols) Stacks(c *format.Chunk) []*Stack {
	symbols := make([]*symbol, len(c.Functions))
	for i, f := range c.Functions {
		pkg := c.Packages[f.Package]
		key := Function{f.Name, f.File, pkg.Path, c.Modules[pkg.Module]}
		symbols[i] = intern(&y.functions, key, func() *symbol {
			y.serial++
			return &symbol{key, y.serial, frames.IsMachinery(f.Name)}
		})
	}
	stacks := make([]*Stack, len(c.Stacks))
	var key []byte
	for i, calls := range c.Stacks {
		if len(calls) == 0 {
			continue
		}
		key = key[:0]
		for _, f := range calls {
			key = binary.AppendUvarint(binary.AppendUvarint(key, symbols[f.Function].serial), uint64(f.Line))
		}
		stacks[i] = intern(&y.stacks, string(key), func() *Stack {
			s := &Stack{Frames: make([]Frame, len(calls))}
			for j, f := range calls {
				s.Frames[j] = Frame{&symbols[f.Function].Function, int(f.Line)}
			}
			s.Site = s.Frames[max(0, slices.IndexFunc(calls, func(f metadata.Frame) bool { return !symbols[f.Function].machinery }))]
			return s
		})
	}
	return stacks
}

// pseudoStack returns a stack that has only a name.
func pseudoStack(name string) *Stack {
	site := Frame{Function: &Function{Name: name}}
	return &Stack{Frames: []Frame{site}, Site: site}
}

// labelValues are the labels of a goroutine that the query asks about.
type labelValues map[string]string

type partyKey struct {
	stack     *Stack
	goroutine ids.Goroutine
	asleep    string
	labels    *labelValues
}

type blameKey struct {
	holder, root *Party
	via          *Class
}

// A cast hands out parties and blames, no more distinct than the query needs.
type cast struct {
	goroutines bool
	labelKeys  []string

	parties map[partyKey]*Party
	blames  map[blameKey]*Blame
	labels  map[string]*labelValues
	classes map[string]*Class

	handoff, spin, unknown *Blame
}

func (c *cast) init(aspects []Aspect) {
	for _, a := range aspects {
		c.goroutines = c.goroutines || a.needs&needGoroutine != 0
		if a.label != "" && !slices.Contains(c.labelKeys, a.label) {
			c.labelKeys = append(c.labelKeys, a.label)
		}
	}
	c.handoff = newParty(partyKey{stack: pseudoStack(Handoff)}).own
	c.spin = newParty(partyKey{stack: pseudoStack(Spin)}).own
	c.unknown = newParty(partyKey{stack: pseudoStack(Unknown)}).own
}

func newParty(k partyKey) *Party {
	p := &Party{Stack: k.stack, Goroutine: k.goroutine, Asleep: k.asleep, labels: k.labels}
	p.own = &Blame{Holder: p, Root: p}
	return p
}

func (c *cast) party(stack *Stack, g *Goroutine, asleep string) *Party {
	if stack == nil {
		stack = c.unknown.Holder.Stack
	}
	key := partyKey{stack: stack, asleep: asleep, labels: g.asked}
	if c.goroutines {
		key.goroutine = g.ID
	} else if asleep == "" && g.asked == nil {
		if stack.party == nil {
			stack.party = newParty(key)
		}
		return stack.party
	}
	return intern(&c.parties, key, func() *Party { return newParty(key) })
}

func (c *cast) blame(holder, root *Party, via *Class) *Blame {
	return intern(&c.blames, blameKey{holder, root, via}, func() *Blame { return &Blame{Holder: holder, Root: root, Via: via} })
}

func (c *cast) class(name string) *Class {
	return intern(&c.classes, name, func() *Class { return &Class{name} })
}

// asked returns the labels that the query needs, or nil if it needs none of these.
func (c *cast) asked(labels []metadata.Label) *labelValues {
	var key []byte
	values := labelValues{}
	for _, l := range labels {
		if slices.Contains(c.labelKeys, l.Key) {
			values[l.Key] = l.Value
			key = strconv.AppendQuote(strconv.AppendQuote(key, l.Key), l.Value)
		}
	}
	if key == nil {
		return nil
	}
	return intern(&c.labels, string(key), func() *labelValues { return &values })
}
