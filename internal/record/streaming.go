package record

import (
	"time"

	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// A request that stays open, such as a WebSocket, is not slow for that. It keeps a name for its waits.

// A response that goes on for streamTime after its first flush is a stream.
const streamTime = time.Second

//go:norace
func (s *session) goesOnAfterFlush(r *Request, now sample.Time) bool {
	return r.flushed != 0 && s.clock.Duration(now-r.flushed) > streamTime
}

// makeStream renames r. From now on it is no work, and has no latency.
//
//go:norace
func (s *session) makeStream(r *Request) {
	if !r.isStream {
		r.isStream = true
		r.id = s.buffers.RenameStream(r.id)
		s.stopCounting(r)
	}
}

//go:norace
func (s *session) stopCounting(r *Request) {
	if r.isCounted {
		r.isCounted = false
		s.buffers.LeaveWork()
	}
}
