package explain

import (
	"github.com/lcttrace/lcttrace/internal/blame"
)

// CPUsDenied returns a finding if the process did not get the CPUs that it wanted; or else nil.
func CPUsDenied(load *blame.Load) *Finding {
	kept := "Its threads were kept waiting for " + Percent(load.Denied()) + " of the time that they wanted a CPU."
	switch {
	case load.IsThrottled():
		return &Finding{
			Kind:     Throttled,
			Title:    "The container's CPU quota stops this program",
			Evidence: kept,
			Advice:   "Raise the CPU limit, or lower GOMAXPROCS to fit it, or use less CPU.",
		}
	case load.IsCrowded():
		return &Finding{
			Kind:     CPUsTaken,
			Title:    "Other work takes the CPUs from this program",
			Evidence: kept,
			Advice:   "Give it CPUs of its own, or move the other work, and record again.",
		}
	default:
		return nil
	}
}
