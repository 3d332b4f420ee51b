package writer

import (
	"os"
	"runtime"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/cpus"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A meter measures what the process spends.
type meter struct {
	spent
	waits  cpus.Meter
	resume int64 // until then it does not read the waits, which takes a while for each thread
	known  bool
	quota  uint64
}

// spent has the nanoseconds that the process had spent at one time.
type spent struct{ cpu, working, wasted int64 }

// meterShare times what a reading of the waits took must pass before the next.
const meterShare = 200

// read returns what the process has spent since the last call.
func (m *meter) read() format.Usage {
	now := spent{cpu: rt.CPUTime()}
	now.working, now.wasted = rt.ProcTime()
	u := m.advance(now)
	if began := rt.Nanotime(); runtime.GOOS == "linux" && began >= m.resume {
		m.waits.Root = os.DirFS("/")
		var w cpus.Waits
		w, m.known = m.waits.Read()
		m.quota = w.Quota
		m.resume = began + min(meterShare*(rt.Nanotime()-began), int64(time.Second))
		u.RunQueue = w.RunQueue
		u.Throttled = w.Throttled
	}
	u.HasWaits = m.known
	u.Quota = m.quota
	return u
}

func (m *spent) advance(now spent) format.Usage {
	cpu := max(0, now.cpu-m.cpu)
	// A P that looks for work naps between its tries, which takes no CPU time. So the waste
	// is no more than what the work leaves over.
	overhead := min(now.wasted-m.wasted, max(0, cpu-(now.working-m.working)))
	*m = now
	return format.Usage{CPU: cpu, Overhead: overhead, Cores: uint64(min(runtime.GOMAXPROCS(0), runtime.NumCPU()))}
}
