// Package blame cuts every wait into timed pieces, and says who caused each.
// docs/blame.md states the rules.
//
// Each lock has a timeline of who held it while anyone waited. An event at which
// the lock changes hands closes the segment since the last such event, and so
// says whose it was. A wait that ends is a stretch of that timeline, and goes to
// the [Observer]. Causes, paths, sleeps and queues come from the wait graph, which
// graph.go fills. released.go turns the events of older traces into the same answers.
//
// The analysis keeps these invariants:
//
//  1. A wait's pieces cover it, and its shares add up to its Nanos exactly.
//     Otherwise two groupings of one trace would have two totals.
//  2. Time that no event accounts for is unknown. Otherwise a lost release
//     would blame the next holder.
//  3. A segment's root is worked out as it closes, from timelines that are
//     complete by then. Otherwise a chain would need a second pass.
//  4. Waits share their lock's pieces, and a long sum uses prefix sums.
//     Otherwise a queue would cost waiters times releases.
//  5. History that no open wait can reach is dropped. Otherwise memory would
//     grow with the trace.
package blame
