//go:build !race

package rt

// Race reports whether the race detector is linked in.
const Race = false

// Hide does nothing without the race detector.
func Hide() {}

// Show does nothing without the race detector.
func Show() {}
