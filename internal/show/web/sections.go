package web

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

const (
	maxSections = 20 // beside those that the page links to
	maxSnippets = 40
	maxPlaces   = 1 << 14
)

// A library finds the source that the page shows. It takes part in the first pass.
type library struct {
	excerpt explain.Excerpter // may be nil
	lines   explain.LineCollector
	places  map[symbol.Site]place // at which goroutines have spent their time
	stacks  map[*symbol.Stack]bool

	linked   map[symbol.Site]bool // holders
	snippets map[string]snippet   // by place
}

type place struct {
	process *blame.Process
	stack   *symbol.Stack
}

// A snippet is a line of source, and those around it.
type snippet struct {
	First  int      `json:"first_line"`
	Line   int      `json:"line"`
	Source []string `json:"source"`
}

func newLibrary(excerpt explain.Excerpter) *library {
	return &library{
		excerpt: excerpt, lines: explain.NewLineCollector(),
		places: map[symbol.Site]place{}, stacks: map[*symbol.Stack]bool{},
		linked: map[symbol.Site]bool{}, snippets: map[string]snippet{},
	}
}

func (l *library) observer() query.Observer {
	o := l.lines.Observer()
	o.Unfiltered = func(*query.Matcher) blame.Observer { return blame.Observer{Stint: l.stint} }
	return o
}

func (l *library) stint(s *blame.Stint) {
	if stack := s.Root.Stack; stack != nil && s.Step != nil && !l.stacks[stack] && len(l.stacks) < maxPlaces {
		l.stacks[stack] = true
		l.places[stack.User.Site()] = place{s.Step.Lock.Process, stack}
	}
}

// snippetMargin is the lines on each side of a snippet's own.
const snippetMargin = 3

// addSnippet adds the source around a site, if there is room and it is at hand.
func (l *library) addSnippet(site symbol.Site) {
	p, isKnown := l.places[site]
	if _, has := l.snippets[site.Place()]; has || !isKnown || l.excerpt == nil || len(l.snippets) == maxSnippets {
		return
	}
	first, lines := l.excerpt(p.process.Process, &symbol.Stack{Frames: p.stack.Frames, Site: p.stack.User}, true)
	if i := site.Line - first; 0 <= i && i < len(lines) {
		from := max(0, i-snippetMargin)
		l.snippets[site.Place()] = snippet{first + from, site.Line, lines[from:min(len(lines), i+snippetMargin+1)]}
	}
}

// sections returns the critical sections that have caused most waiting, the main one of each of the first locks, and
// those that are linked to.
func (l *library) sections(locks []explain.Lock) []explain.Section {
	var all []explain.Section
	for i, lock := range locks {
		if i < maxSections && len(lock.Holders) > 0 {
			l.linked[lock.Holders[explain.MainHolder(lock.Holders)].Site] = true
		}
		for _, h := range lock.Holders {
			if h.File != "" {
				all = append(all, explain.Section{Lock: lock.Name, IsPool: lock.Queue != "", Charge: h})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b explain.Section) int { return cmp.Compare(b.Nanos, a.Nanos) })
	found := []explain.Section{}
	for i, s := range all {
		if i >= maxSections && (!l.linked[s.Site] || len(found) >= 3*maxSections) {
			continue
		}
		l.lines.Spread(&s)
		if l.excerpt != nil {
			s.FindSource(l.excerpt)
		}
		if 2*s.Elsewhere >= s.Nanos {
			for _, c := range s.MainCauses(shownCauses) {
				l.addSnippet(c.Site)
			}
		}
		s.Lock = spell.Clean(s.Lock)
		s.Lines = nil // the page has its own, for any range
		found = append(found, s)
	}
	return found
}
