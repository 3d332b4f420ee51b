package writer

import (
	"runtime"

	"github.com/lcttrace/lcttrace/internal/record/catalog"
	"github.com/lcttrace/lcttrace/internal/record/frames"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
	"github.com/lcttrace/lcttrace/stackcache"
)

// A call is a frame with everything that the tables say of it.
type call struct {
	*function
	line int
}

type function struct {
	name, file, pkg string
	module          metadata.Module
	facts           []catalog.Span // on its file
}

// maxCalls bounds the frames that symbols remembers.
const maxCalls = 1 << 16

// symbols names stacks, and remembers the names from chunk to chunk.
type symbols struct {
	stacks    map[*stackcache.Entry][]call
	functions map[[2]string]*function
	files     map[[2]string][]catalog.Span
	calls     int
	linked    bool // the program had its catalog when they were named
}

func (s *symbols) forget() { *s = symbols{linked: s.linked} }

func (s *symbols) stack(e *stackcache.Entry) []call {
	calls, ok := s.stacks[e]
	if ok {
		return calls
	}
	if s.calls > maxCalls {
		s.forget()
	}
	if e.Overflow() {
		calls = s.name([]runtime.Frame{{Function: format.Overflow}})
	} else {
		calls = s.name(frames.Expand(e.PCs()))
	}
	s.stacks[e] = calls
	s.calls += len(calls) + 1
	return calls
}

// site names the one call that returns to pc.
func (s *symbols) site(pc uintptr) []call {
	frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	if frame.Function == "" {
		return nil
	}
	return s.name([]runtime.Frame{frame})
}

func (s *symbols) name(stack []runtime.Frame) []call {
	if s.stacks == nil {
		s.stacks = map[*stackcache.Entry][]call{}
		s.functions = map[[2]string]*function{}
		s.files = map[[2]string][]catalog.Span{}
	}
	calls := make([]call, min(len(stack), format.MaxDepth))
	for i := range calls {
		key := [2]string{stack[i].Function, stack[i].File}
		f := s.functions[key]
		if f == nil {
			pkg := metadata.PackageOf(key[0])
			f = &function{format.Clip(key[0]), format.Clip(key[1]), format.Clip(pkg), moduleOf(pkg), nil}
			f.facts = s.facts(pkg, key[1])
			s.functions[key] = f
		}
		calls[i] = call{f, stack[i].Line}
	}
	return calls
}

func (s *symbols) facts(pkg, file string) []catalog.Span {
	key := [2]string{pkg, file}
	if _, known := s.files[key]; !known {
		s.files[key] = catalog.File(pkg, file)
	}
	return s.files[key]
}
