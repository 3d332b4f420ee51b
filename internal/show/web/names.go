package web

import (
	"strconv"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

// References into a model's tables. Stack 0 is empty.
type (
	textRef  int
	stackRef int
)

// A call is a stack as the page shows it.
type call struct {
	stack  *blame.Stack
	asleep string
	brief  bool // only its site
}

// names writes each text, frame and stack once.
type names struct {
	texts  []string
	frames [][]textRef
	stacks [][]int

	byText  map[string]textRef
	bySite  map[explain.Site]int
	byStack map[call]stackRef
}

func newNames() *names {
	return &names{
		texts: []string{}, frames: [][]textRef{}, stacks: [][]int{{}},
		byText: map[string]textRef{}, bySite: map[explain.Site]int{}, byStack: map[call]stackRef{{}: 0},
	}
}

func (n *names) text(s string) textRef {
	ref, known := n.byText[s]
	if !known {
		ref = textRef(len(n.texts))
		n.byText[s], n.texts = ref, append(n.texts, term.Clean(s))
	}
	return ref
}

func (n *names) frame(s explain.Site) int {
	ref, known := n.bySite[s]
	if !known {
		place := ""
		if s.File != "" {
			place = s.File + ":" + strconv.Itoa(s.Line)
		}
		ref = len(n.frames)
		n.bySite[s], n.frames = ref, append(n.frames, []textRef{n.text(s.Function), n.text(place)})
	}
	return ref
}

func (n *names) stack(c call) stackRef {
	if ref, known := n.byStack[c]; known || c.stack == nil {
		return ref
	}
	frames, sites := []int{}, explain.Calls(c.stack)
	if c.brief {
		sites = []explain.Site{explain.SiteOf(c.stack), {Function: "(callers left out)"}}
	}
	if c.asleep != "" {
		frames = append(frames, n.frame(explain.Site{Function: "(" + c.asleep + ")"}))
	}
	for _, s := range sites {
		frames = append(frames, n.frame(s))
	}
	n.byStack[c], n.stacks = stackRef(len(n.stacks)), append(n.stacks, frames)
	return n.byStack[c]
}
