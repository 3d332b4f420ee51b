package record

import (
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

const (
	// maxIdle monitors in each shard make 12,288 in all. Beyond that, a lock that is
	// neither named nor in use is forgotten, and has a new identity if it comes back.
	maxIdle = 192

	// sweepEvery is the least time between two sweeps.
	sweepEvery = 20 * time.Millisecond

	// idleTime without an event ends a lock's thinning, and its exclusion by Only.
	idleTime = time.Second
)

// A sweep is one look at every monitor, on the writer's goroutine.
type sweep struct {
	*session
	idleSince sample.Time
	waitedFor map[ids.Object]bool // made once a shard is crowded
}

//go:norace
func (s *session) sweep() {
	now := s.clock.Now()
	if now-s.swept < s.clock.Span(sweepEvery) {
		return
	}
	s.swept = now
	w := &sweep{session: s, idleSince: now - s.clock.Span(idleTime)}
	for i := range shards {
		w.shard(&shards[i])
	}
}

//go:norace
func (w *sweep) shard(h *shard) {
	h.mu.Lock()
	defer h.mu.Unlock()
	excess := h.count - maxIdle
	if excess > 0 && w.waitedFor == nil {
		w.findWaits()
	}
	anyRetiring := false
	for _, m := range h.monitors() {
		if w.judge(m, excess > 0) {
			excess--
			anyRetiring = true
		}
	}
	if anyRetiring {
		h.rebuild((*monitor).isRetiring)
	}
}

// judge reports whether m is to go, and marks it so.
//
//go:norace
func (w *sweep) judge(m *monitor, crowded bool) bool {
	m.retiring = m.isDead() || crowded && !m.used && m.name == nil && !w.isBusy(m)
	m.used = false
	if m.width < w.budget.floor {
		m.width = w.budget.floor
	}
	if !m.full && max(m.changed, m.reviewed) < w.idleSince {
		m.session = 0
	}
	return m.retiring
}

//go:norace
func (m *monitor) isRetiring() bool { return m.retiring }

//go:norace
func (w *sweep) findWaits() {
	w.waitedFor = map[ids.Object]bool{}
	for i := range w.buffers.Waits {
		w.waitedFor[w.buffers.Waits[i].Object] = true
	}
}

//go:norace
func (w *sweep) isBusy(m *monitor) bool {
	return w.waitedFor[m.object] || m.full && rt.Transparent && m.life.MayBeHeld()
}

// retire records that m's lock is gone or forgotten, if this stream has heard of it.
//
//go:norace
func retire(m *monitor) {
	if s := active.Load(); s != nil && m.stream == s.stream.serial {
		s.buffers.Put(&buffer.Entry{Kind: format.Retire, Time: s.clock.Now(), Object: m.object})
	}
}
