// Package writer turns the recorder's entries into a stream of chunks.
//
// Programs use it through package contention. One goroutine of a [Writer] drains
// the recorder's buffers, sorts the entries, derives their metadata and hands the
// encoded chunk to each [Output]. It keeps these invariants:
//
//  1. The program never waits for a flush. Without room the buffers count a loss,
//     and the count goes into the stream. Otherwise a slow disk would be the
//     program's problem.
//  2. Each output has a goroutine and a bounded queue of its own. Otherwise one
//     stalled reader would starve the rest.
//  3. A wait is one entry, and each chunk repeats or counts the waits still open at
//     its end. Otherwise losing an enter would leave a wait that never ends.
//  4. A chunk's metadata is derived from its events. Otherwise a purge, or a
//     lost chunk, would leave events without stacks.
//  5. When nothing happens, no timer is pending. Otherwise Go could not report
//     that all goroutines are asleep.
//  6. Its goroutines sleep on an rt.Signal and never on a channel. Otherwise they
//     would fill the program's block profile.
package writer
