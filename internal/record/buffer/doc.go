// Package buffer is where the program's goroutines leave events for the writer.
//
// It keeps these invariants:
//
//  1. Nothing here waits for the writer. Without room an event is counted as lost.
//     Otherwise a slow disk would be the program's problem.
//  2. An [Entry] has no pointers. Otherwise every garbage collection would scan
//     the buffers, and they could keep the program's memory alive.
//  3. Memory follows the number of waiters, and whatever a goroutine allocates is
//     used. Otherwise a crowd that comes at once would multiply it.
//  4. A wait's entry is put before its slot is closed, and the writer scans the
//     slots before it drains the entries. Otherwise it could miss both.
//
// Functions for the program's goroutines must be called between rt.Hide and
// rt.Show. Those for the writer must be called by one goroutine at a time.
package buffer
