// Package lcttrace has no API. Programs import package contention, and the
// command is in cmd/lcttrace.
//
// It is here because only a package at the root can embed the recorder's source,
// which an installed command needs in order to build programs without edits.
package lcttrace

import (
	"embed"

	"github.com/lcttrace/lcttrace/internal/instrument"
)

//go:embed ids/*.go metadata/*.go reader/*.go stackcache/*.go writer/*.go contention/lcthttp/*.go
//go:embed internal/format/*.go internal/frames/*.go internal/recorder/*.go internal/rt/*.go internal/rt/*.s
//go:embed internal/analysis/*.go internal/export/pprof/*.go internal/hang/*.go internal/live/*.go
//go:embed internal/naming/*.go internal/overview/*.go internal/term/*.go
var source embed.FS

func init() { instrument.Source = source }
