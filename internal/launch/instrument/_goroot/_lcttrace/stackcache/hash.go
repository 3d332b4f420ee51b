package stackcache

import (
	"hash/maphash"

	"_lcttrace/internal/record/rt"
)

// A package in GOROOT cannot import xxhash. The runtime's map hash stands in.
var seed = maphash.MakeSeed()

//go:norace
func hash(pcs []uintptr) uint64 { return maphash.Bytes(seed, rt.Bytes(pcs)) }
