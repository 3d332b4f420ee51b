package explain

import (
	"fmt"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
)

// The parts of the time that threads want a CPU, for which they may be kept off it.
const (
	someDenied = 0.25 // worth a mention
	muchDenied = 0.5  // worth a finding
)

// withCPUs adds a finding if the process did not get the CPUs that it wanted. That comes first
// unless the lock of the first finding, which may be nil, is the greater trouble.
func withCPUs(findings []Finding, t *query.Totals, first *class) []Finding {
	f := cpusTaken(&t.Load)
	if f == nil {
		return findings
	}
	if first != nil && !first.IsSlight() && (!first.needsCPU() || first.WaiterRatio > speedUp(t.Load.Denied())) {
		return append(findings, *f)
	}
	return append([]Finding{*f}, findings...)
}

func cpusTaken(load *blame.Load) *Finding {
	const leastTime = 200e6
	switch {
	case load.Time < leastTime:
		return nil
	case load.Throttled >= 0.1*load.Time && load.Denied() >= someDenied:
		return &Finding{
			Kind:  Throttled,
			Title: "The container's CPU quota stops this program",
			Evidence: fmt.Sprintf("Its cgroup was throttled for %s in %s. A holder that is stopped keeps its lock.",
				spell.Duration(int64(load.Throttled)), spell.Duration(int64(load.Time))),
			Advice: "Raise the CPU limit, or lower GOMAXPROCS to fit it, or use less CPU.",
		}
	case load.RunQueue >= 0.5*load.Time && load.Denied() >= muchDenied:
		return &Finding{
			Kind:  CPUsTaken,
			Title: "Other work takes the CPUs from this program",
			Evidence: fmt.Sprintf("Its threads were kept waiting for %s of the time that they wanted a CPU. %s",
				percent(load.Denied()), "A holder that is not running keeps its lock."),
			Advice: "Give it CPUs of its own, or move the other work, and record again.",
		}
	default:
		return nil
	}
}

// needsCPU reports whether most of k's waiting was for goroutines that wanted a CPU.
func (k *class) needsCPU() bool {
	nanos := k.handoffNanos()
	for _, h := range k.holders {
		for _, c := range h.Causes {
			if c.Kind == blame.CPU || c.Kind == blame.GC || c.Kind == blame.Runnable {
				nanos += c.Nanos
			}
		}
	}
	return atLeast(nanos, 0.5, k.Nanos)
}
