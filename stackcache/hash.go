//go:build !lcttrace_goroot

package stackcache

import (
	"github.com/cespare/xxhash/v2"

	"github.com/lcttrace/lcttrace/internal/record/rt"
)

func hash(pcs []uintptr) uint64 { return xxhash.Sum64(rt.Bytes(pcs)) }
