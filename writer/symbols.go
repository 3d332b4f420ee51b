package writer

import (
	"github.com/lcttrace/lcttrace/internal/frames"
	"github.com/lcttrace/lcttrace/internal/record/catalog"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
	"github.com/lcttrace/lcttrace/stackcache"
)

// A call is a frame with everything that the tables say of it.
type call struct {
	*function
	line int

	// Its frame in the tables of one chunk, whose index is 1 less.
	frame metadata.Frame
	chunk uint64
}

type function struct {
	name, file, pkg string
	module          metadata.Module
	facts           []catalog.Span // on its file
}

// maxCalls bounds the frames of all the stacks that symbols remembers.
const maxCalls = 1 << 18

// symbols names stacks, and remembers the names from chunk to chunk.
type symbols struct {
	expander  frames.Expander
	stacks    map[*stackcache.Entry][]*call
	named     map[*frames.Frame]*call
	functions map[[2]string]*function
	files     map[[2]string][]catalog.Span
	calls     int
	linked    bool // the program had its catalog when they were named
}

func (s *symbols) forget() { *s = symbols{linked: s.linked} }

func (s *symbols) stack(e *stackcache.Entry) []*call {
	calls, ok := s.stacks[e]
	if ok {
		return calls
	}
	if s.calls > maxCalls {
		s.forget()
	}
	if e.Overflow() {
		calls = s.name([]*frames.Frame{{Function: format.Overflow}})
	} else {
		calls = s.name(s.expander.Expand(e.PCs()))
	}
	s.stacks[e] = calls
	s.calls += len(calls) + 1
	return calls
}

// site names the one call that returns to pc.
func (s *symbols) site(pc uintptr) []*call {
	calls := s.expander.At(pc)
	if len(calls) == 0 || calls[0].Function == "" {
		return nil
	}
	return s.name(calls[:1])
}

func (s *symbols) name(stack []*frames.Frame) []*call {
	if s.stacks == nil {
		s.stacks = map[*stackcache.Entry][]*call{}
		s.named = map[*frames.Frame]*call{}
		s.functions = map[[2]string]*function{}
		s.files = map[[2]string][]catalog.Span{}
	}
	calls := make([]*call, min(len(stack), format.MaxDepth))
	for i, f := range stack[:len(calls)] {
		if calls[i] = s.named[f]; calls[i] == nil {
			calls[i] = &call{function: s.function(f), line: f.Line}
			s.named[f] = calls[i]
		}
	}
	return calls
}

func (s *symbols) function(f *frames.Frame) *function {
	key := [2]string{f.Function, f.File}
	if s.functions[key] == nil {
		pkg := metadata.PackageOf(f.Function)
		s.functions[key] = &function{
			name:   format.Clip(f.Function),
			file:   format.Clip(f.File),
			pkg:    format.Clip(pkg),
			module: moduleOf(pkg),
			facts:  s.facts(pkg, f.File),
		}
	}
	return s.functions[key]
}

func (s *symbols) facts(pkg, file string) []catalog.Span {
	key := [2]string{pkg, file}
	if _, known := s.files[key]; !known {
		s.files[key] = catalog.File(pkg, file)
	}
	return s.files[key]
}
