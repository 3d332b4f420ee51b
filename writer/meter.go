package writer

import (
	"runtime"

	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A meter has the nanoseconds that the process had spent when it was last read.
type meter struct{ cpu, working, wasted int64 }

// read returns what the process has spent since the last call.
func (m *meter) read() format.Usage {
	now := meter{cpu: rt.CPUTime()}
	now.working, now.wasted = rt.ProcTime()
	return m.advance(now)
}

func (m *meter) advance(now meter) format.Usage {
	cpu := max(0, now.cpu-m.cpu)
	// A P that looks for work naps between its tries, which takes no CPU time. So the waste
	// is no more than what the work leaves over.
	overhead := min(now.wasted-m.wasted, max(0, cpu-(now.working-m.working)))
	*m = now
	return format.Usage{CPU: cpu, Overhead: overhead, Cores: uint64(min(runtime.GOMAXPROCS(0), runtime.NumCPU()))}
}
