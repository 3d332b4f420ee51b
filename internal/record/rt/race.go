//go:build race

package rt

import "runtime"

// Race reports whether the race detector is linked in.
const Race = true

// Hide makes the race detector ignore this goroutine's synchronisation until
// the matching [Show]. Calls nest.
func Hide() { runtime.RaceDisable() }

// Show undoes [Hide].
func Show() { runtime.RaceEnable() }
