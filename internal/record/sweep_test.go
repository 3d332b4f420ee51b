package record

import (
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// A patched runtime finds waits for locks that have no monitor yet.
func TestASweepLocksNoShardWhileItLooksForWaits(t *testing.T) {
	rt.Calibrate()
	var now sample.Time
	stream := newStream(time.Hour, func() sample.Time { return now })
	if err := stream.writer.Close(); err != nil {
		t.Fatal(err)
	}
	s := newSession(stream, new(settings))
	locks := make([]sync.Mutex, 2*maxIdle*len(shards))
	for i := range locks {
		s.monitor(rt.LockOf(&locks[i])).used = false
	}
	looks := 0
	s.buffers.Unlisted = func(waits []buffer.Entry) []buffer.Entry {
		looks++
		for range 8 * len(shards) {
			s.monitor(rt.LockOf(new(sync.Mutex)))
		}
		return waits
	}
	now += s.clock.Span(time.Second)
	s.sweep()
	if looks != 1 || shards[0].count > 3*maxIdle/2 {
		t.Errorf("%d looks, and %d monitors left in a shard", looks, shards[0].count)
	}
	runtime.KeepAlive(locks)
}
