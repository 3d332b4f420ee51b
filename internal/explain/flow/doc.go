// Package flow finds the stages of a program, says how busy each is, and what bounds the gain of a fix.
//
// A stage is the standing goroutines that one go statement has started. The time of a short-lived goroutine
// belongs to whoever waits for it. A flow is the stages that wait for one another on anything but a lock: none of them
// can do more than the others let it.
//
// Which goroutines are standing is known only when the trace has ended. So a [Collector] adds up time by its route,
// which is the kinds of goroutine and the locks that it has waited for in turn, and a [Model] sorts the routes out.
package flow
