// Package auto starts recording, as the program starts, if the environment
// asks for it:
//
//	import _ "github.com/lcttrace/lcttrace/contention/auto"
//
// LCTTRACE_OUT names the trace file and LCTTRACE_MODE the mode. Each field of
// contention.Options has such a variable; docs/production.md lists them. A bad
// setting is one line on standard error, and the program runs unrecorded.
//
// Go has no exit hook, so begin main with "defer contention.Stop()". Otherwise
// the last half second is missing, and reports say that the trace is truncated.
package auto
