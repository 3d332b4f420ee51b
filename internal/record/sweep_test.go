package record

import (
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
)

func TestASweepKeepsTheLocksThatHaveWaiters(t *testing.T) {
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
	var waitedFor []*monitor
	for i := 0; i < len(locks); i += 100 {
		waitedFor = append(waitedFor, s.monitor(rt.LockOf(&locks[i])))
		s.buffers.Waits = append(s.buffers.Waits, buffer.Entry{Object: waitedFor[i/100].object})
	}
	now += s.clock.Span(time.Second)
	s.sweep()
	if shards[0].count > 3*maxIdle/2 || slices.ContainsFunc(waitedFor, (*monitor).isRetiring) {
		t.Errorf("%d monitors are left in a shard, or one with waiters is not", shards[0].count)
	}
	runtime.KeepAlive(locks)
}
