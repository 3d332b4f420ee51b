package stackcache

import (
	"github.com/cespare/xxhash/v2"

	"github.com/lcttrace/lcttrace/internal/record/rt"
)

// hash has a stand-in for a patched GOROOT, in internal/launch/instrument/_goroot.
func hash(pcs []uintptr) uint64 { return xxhash.Sum64(rt.Bytes(pcs)) }
