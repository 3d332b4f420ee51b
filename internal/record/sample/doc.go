// Package sample decides what the recorder looks at, and keeps what it has seen.
//
// It has when to tick (pace.go), which short waits to keep (marks.go and grid.go), which of a
// goroutine's spans and holds cover a tick (track.go and holds.go), where those wait for the writer
// (log.go), and which channels are pools (channel.go and routine.go). It reads no clock and draws no random
// number: its callers hand it both. So all of it can be tested on a fake clock. It also has the types in
// which the runtime tells the recorder of things (kinds.go and request.go).
//
// A patched runtime imports it, and calls it from the scheduler, from a signal handler and
// from a thread without a P. So it keeps these invariants:
//
//  1. It imports only math/bits and sync/atomic, for which the patched GOROOT substitutes
//     the runtime's own atomics. Otherwise the runtime could not import it.
//  2. It never allocates, blocks or stores a pointer in memory that it was given, unless a
//     comment says that only the recorder calls the function. Otherwise it would crash in
//     those places.
//  3. Every function is marked go:norace. Otherwise the race detector would run on the
//     scheduler's stack, where it has no state.
//  4. A function that is called on the way into or out of a park is marked go:nosplit.
//     Otherwise the scheduler would gain a point at which it can be preempted. So is one that a lock
//     or a channel calls between ticks. Otherwise it could make a new goroutine's stack grow.
//  5. It knows a lock or a channel by its address alone. Otherwise the program's memory would
//     stay alive, and Go's leak profile would miss the goroutines that wait for it.
package sample
