package runtime

import "internal/runtime/atomic"

type lcttracePause struct {
	start, end int64
	reason     stwReason
}

const lcttraceKeptPauses = 1024

// lcttracePauses holds the latest stops of the world. Only one is ever under way.
var lcttracePauses struct {
	count atomic.Uint64
	ring  [lcttraceKeptPauses]lcttracePause
}

func lcttracePaused(reason stwReason, start, end int64) {
	id := lcttracePauses.count.Load() + 1
	lcttracePauses.ring[id%lcttraceKeptPauses] = lcttracePause{start, end, reason}
	lcttracePauses.count.Store(id)
}

// LcttracePauses is rt.Pauses.
func LcttracePauses(after uint64, yield func(id uint64, start, end int64, reason string)) {
	last := lcttracePauses.count.Load()
	forgotten := last - min(last, lcttraceKeptPauses)
	for id := max(after, forgotten) + 1; id <= last; id++ {
		p := lcttracePauses.ring[id%lcttraceKeptPauses]
		overwritten := lcttracePauses.count.Load()+1 >= id+lcttraceKeptPauses
		if !overwritten {
			yield(id, p.start, p.end, p.reason.String())
		}
	}
}
