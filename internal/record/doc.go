// Package record is the slow path of every traced lock, for both ways in.
//
// A contended lock has a monitor, found by its address, and an object, which
// keeps its identity and name while no monitor exists. The recorder keeps these
// invariants:
//
//  1. A lock operation does to the lock exactly what sync would. Recording only
//     happens before and after it.
//  2. A monitor has no lock of its own: it is changed only by whoever holds the
//     traced lock exclusively. Otherwise the tracer would add contention.
//  3. A release is timed and written before the lock is released. Otherwise
//     the next enter could come first.
//  4. Changes of hands on one monitor get increasing times, whatever the clock
//     says. Otherwise a coarse clock would reorder them.
//  5. Nothing refers to a lock strongly. Otherwise what contains it would
//     never be collected.
//  6. The race detector sees none of this; see package rt.
//
// # Thinning
//
// A lock that changes hands too often gets a grid: a spacing in time, under a
// millisecond. Only the first change in each cell is recorded. It tells who had
// the lock at the grid point before it, so each holder is sampled in proportion
// to the time that it holds. A wait is kept if it contains a grid point, which
// all long waits do, and a short one that is kept stands for a whole cell.
package record
