//go:build !amd64 || !gc || lcttrace_portable

package rt

import "sync/atomic"

func rdtsc() int64 { return 0 }

// Publish stores v so that whoever loads it also sees the caller's earlier
// writes.
func Publish(p *uint32, v uint32) { atomic.StoreUint32(p, v) }

const hasCounter = false
