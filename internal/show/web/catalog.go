package web

import (
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// References into a model's tables. Stack 0 is empty.
type (
	textRef  int
	stackRef int
)

// A call is a stack as the page shows it.
type call struct {
	stack  *symbol.Stack
	asleep blame.SleepReason
	brief  bool // only its site
	outer  bool // without what its site calls, but for the first of that
}

// A catalog writes each text, frame and stack once.
type catalog struct {
	texts  []string
	frames [][]textRef
	stacks [][]int

	byText  map[string]textRef
	bySite  map[symbol.Site]int
	byStack map[call]stackRef
}

func newCatalog() *catalog {
	return &catalog{
		texts: []string{}, frames: [][]textRef{}, stacks: [][]int{{}},
		byText: map[string]textRef{}, bySite: map[symbol.Site]int{}, byStack: map[call]stackRef{{}: 0},
	}
}

func (n *catalog) text(s string) textRef {
	ref, known := n.byText[s]
	if !known {
		ref = textRef(len(n.texts))
		n.byText[s] = ref
		n.texts = append(n.texts, spell.Clean(s))
	}
	return ref
}

func (n *catalog) frame(s symbol.Site) int {
	ref, known := n.bySite[s]
	if !known {
		ref = len(n.frames)
		n.bySite[s] = ref
		n.frames = append(n.frames, []textRef{n.text(s.Function), n.text(s.Place())})
	}
	return ref
}

func (n *catalog) stack(c call) stackRef {
	if ref, known := n.byStack[c]; known || c.stack == nil {
		return ref
	}
	frames := []int{}
	sites := symbol.Calls(c.stack)
	if c.outer {
		sites = sites[max(slices.Index(sites, symbol.SiteOf(c.stack))-1, 0):]
	}
	if c.brief {
		sites = []symbol.Site{symbol.SiteOf(c.stack), {Function: "(callers left out)"}}
	}
	if c.asleep != "" {
		frames = append(frames, n.frame(symbol.Site{Function: "(" + string(c.asleep) + ")"}))
	}
	for _, s := range sites {
		frames = append(frames, n.frame(s))
	}
	n.byStack[c] = stackRef(len(n.stacks))
	n.stacks = append(n.stacks, frames)
	return n.byStack[c]
}

func (n *catalog) export(m *model) {
	m.Texts = n.texts
	m.Frames = n.frames
	m.Stacks = n.stacks
}
