// Package flow finds what holds up a program's work, and what the removal of that would gain.
//
// A flow is work that can be told apart: a kind of request, a stage with those that it keeps pace with, or short-lived
// goroutines that nobody waits for. A stage is the standing goroutines that one go statement has started.
//
// A limit is whatever a flow waits for: a lock, a pool, a stage or the CPUs. To remove one saves the time that passes
// through it and through no later limit. The flow then goes faster by that much, unless another limit is full first:
//
//	gain = min(1 / (1 − saved), 1 / the share of the time for which each other limit would still be needed)
//
// Which goroutines are standing is known only when the trace has ended. So a [Collector] adds up time by its route,
// which is the kinds of goroutine and the locks that it has waited for in turn, and a [Model] sorts the routes out.
package flow
