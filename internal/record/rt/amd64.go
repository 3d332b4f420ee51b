//go:build amd64 && gc && !lcttrace_portable

package rt

import "sync/atomic"

func rdtsc() int64

// Publish stores v so that whoever loads it also sees the caller's earlier
// writes. amd64 keeps stores in order, so the fence of an atomic store, which
// costs as much as a lock, is not needed.
//
//go:norace
func Publish(p *uint32, v uint32) {
	if Race {
		atomic.StoreUint32(p, v)
		return
	}
	*p = v
}

const hasCounter = true
