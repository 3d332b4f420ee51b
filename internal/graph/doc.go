// Package graph is the wait graph: what each goroutine was doing at each tick, and who ended that.
// docs/blame.md has a drawing.
//
// A [Table] has the spans of one process. All its goroutines share the ticks, so a span's waker has a
// span at the same tick, and [Table.Follow] can go from one to the next. The path of a request, the time
// of a stage and the cause of a hold are sums over what that finds. The table keeps these invariants:
//
//  1. Each moment belongs to exactly one tick. Otherwise sums over ticks would not estimate time.
//  2. A goroutine that has no span at a tick was running, unless events were lost. A span in which it was
//     not running would have been recorded.
//  3. A waker's spans end before the sleep that it ends. So a sleep can be followed as soon as it has been
//     read, however long it was.
//  4. To bound memory, whole ticks are forgotten, and more of them the older they are. A goroutine's spans
//     go only with their ticks. Otherwise what is left would be biased, or have holes.
package graph
