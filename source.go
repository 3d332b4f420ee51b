// Package lcttrace has no API. Programs import package contention, and the
// command is in cmd/lcttrace.
//
// It is here because only a package at the root can embed the recorder's source,
// which an installed command needs in order to build programs without edits.
package lcttrace

import (
	"embed"

	"github.com/lcttrace/lcttrace/internal/launch/instrument"
)

//go:embed ids/*.go metadata/*.go reader/*.go stackcache/*.go writer/*.go contention/lcthttp/*.go
//go:embed internal/frames internal/goid
//go:embed internal/record internal/trace/format internal/trace/symbol internal/names/*.go
//go:embed internal/graph internal/blame internal/query/*.go internal/explain
//go:embed internal/show/export/pprof internal/show/live internal/show/loopback
//go:embed internal/show/report internal/show/term
var source embed.FS

func init() { instrument.Source = source }
