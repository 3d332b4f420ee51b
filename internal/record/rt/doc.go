// Package rt holds all of lcttrace's unsafe code, assembly and linknames.
//
// It offers what the runtime knows and does not export: the words of a lock,
// the current goroutine, its frame pointers, its P, a cheap clock and a tick that
// needs no P. Each has two guards.
//
//  1. Linknames are compiled only for Go versions they were tried on, because
//     no run-time check can catch a failed link. Other versions, and the build
//     tag lcttrace_portable, get public API only.
//  2. Whatever depends on a layout is checked against public API before its
//     first use, and falls back by itself if the check fails.
//
// The race detector must not see the recorder: its atomics would order
// goroutines that the program leaves unordered, and so hide real races. Code
// that runs on the program's goroutines is therefore marked go:norace and
// synchronises only between [Hide] and [Show].
package rt
