// Package record hears of lock operations that leave the fast path, and decides
// which become events. Package contention and a patched sync both call it.
//
// A lock that has been contended has a monitor, found by its address, which keeps
// its identity and says how it is sampled. The recorder keeps these invariants:
//
//  1. It never operates a lock; its callers do what sync would. Otherwise tracing
//     could change what a program does.
//  2. A monitor has no lock. Its counters are changed by whoever has or just had
//     the traced lock, and a lost update costs one sample. Otherwise the tracer
//     would add contention.
//  3. Changes of hands on one monitor get increasing times, whatever the clock
//     says. Otherwise a coarse clock would reorder them.
//  4. A lock that has waiters keeps its identity. Otherwise its release would be
//     recorded as another lock's.
//  5. Nothing refers to the program's memory strongly, once a call has returned, but for
//     an open wait until the next flush. Otherwise that memory would never be collected.
//  6. The usual paths have small frames, and allocate nothing. Otherwise each
//     waiter's stack would double.
//  7. The race detector sees none of this; see package rt.
//
// The rest of a trace is the wait graph. A patched runtime writes that to a log by itself: see
// package sample. This package only turns the log's rows into entries, in graph.go.
//
// # Thinning
//
// A lock that changes hands too often is sampled at points in time, and only the
// first change after each point is recorded. It tells who had the lock at that
// point, so each holder is sampled in proportion to the time that it holds. The
// points are random, so that no workload keeps in step with them.
//
// They come from a grid on the clock, in grid.go. But a goroutine that barges in
// millions of times a second cannot afford to read the clock. For such a lock the
// points are the ticks of an rt.Ticker, and between them an operation only compares two words.
//
// Waiters always read the clock, so a long wait keeps its true length. Short ones are
// sampled, and one that is kept stands for the others. In a patched GOROOT the runtime
// draws them, and those of a hot lock do not come here at all unless they are drawn.
//
// The governor keeps the cost of all locks together within a budget. Over that, it slows the
// ticks, and then puts every lock on the widest grid, where few waits come here either.
package record
