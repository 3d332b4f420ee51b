package record

import (
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A loop that does nothing but lock makes events faster than they can be written.
// Full buffers would lose those of every lock. So before that, mode all gives up the
// hottest lock, which goes on as in mode contended.
const (
	// shedEvents of one lock come between two looks at the buffers.
	shedEvents = 2048

	// At shedLoad a lock is shed if it made a quarter of the latest events. The fuller
	// the buffers, the smaller the share.
	shedLoad = 0.5

	// shedStep more of the room must be in use before a further lock is shed, since
	// relief comes only with the next flush.
	shedStep = 1.0 / 16
)

//go:norace
func (s *session) considerShedding(m *monitor, now sample.Time) {
	load, entries := s.buffers.Load()
	share := float64(m.spent) / float64(max(entries-m.entriesAt, 1))
	m.spent = 0
	m.entriesAt = entries
	if load < shedLoad {
		s.shedAt = 0
		return
	}
	if load < s.shedAt+shedStep || share < (0.9-load)/(0.9-shedLoad)/4 {
		return
	}
	s.shedAt = load
	m.full = false
	m.shed = true
	m.reviewed = now
	e := buffer.Entry{Kind: format.Shed, Time: m.after(now)}
	m.describe(&e)
	s.buffers.Put(&e)
}
