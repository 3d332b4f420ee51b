// Package contention is a replacement for sync that records who waits for each
// lock, and who makes them wait.
//
// One import line converts a file:
//
//	import sync "github.com/lcttrace/lcttrace/contention"
//
// [Mutex] and [RWMutex] have the size, methods and behaviour of their sync
// namesakes, and the rest of sync is here under its own names. Nothing is
// recorded until [Start], or until package auto finds LCTTRACE_OUT set. End the
// program with [Stop], and read the trace with "lcttrace report".
//
// All functions are safe for concurrent use.
package contention
