package record

import (
	"strings"

	"github.com/lcttrace/lcttrace/internal/frames"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/catalog"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// name gives l a class name.
//
//go:norace
func name(l rt.Lock, class string) {
	rt.Calibrate()
	rt.Hide()
	defer rt.Show()
	h := shardOf(rt.Addr(l))
	h.mu.Lock()
	defer h.mu.Unlock()
	m, _ := h.find(l)
	class = rt.Clone(format.Clip(class))
	m.name = &class
	catalog.AddClass(class)
	if s := active.Load(); s != nil && m.stream == s.stream.serial {
		s.buffers.Name(buffer.Name{Object: m.object, Class: class})
	}
	if !m.full { // the name may bring it into mode all
		m.session = 0
	}
}

// isChosen reports whether mode all covers m's lock, by its name or by the function
// that is using it now. A choice lasts for the session, so that no enter loses its release.
//
//go:norace
//go:noinline
func (s *session) isChosen(m *monitor) bool {
	if len(s.only) == 0 {
		return true
	}
	caller := callingFunction()
	for _, text := range s.only {
		if m.name != nil && strings.Contains(*m.name, text) || strings.Contains(caller, text) {
			return true
		}
	}
	return false
}

func callingFunction() string {
	var pcs [24]uintptr
	for _, f := range new(frames.Expander).Expand(pcs[:rt.Callers(pcs[:])]) {
		if !frames.IsMachinery(f.Function) {
			return f.Function
		}
	}
	return ""
}
