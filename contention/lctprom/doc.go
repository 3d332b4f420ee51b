// Package lctprom exports a program's lock contention as Prometheus metrics.
//
//	lcttrace_lock_wait_seconds{lock}          histogram of the waits that have ended
//	lcttrace_lock_thinned_waits_total{lock}   of those, estimated and not recorded
//	lcttrace_lock_waiters{lock}               goroutines that are waiting now
//	lcttrace_lost_events_total                events that could not be written
//	lcttrace_recording                        1 while recording, or 0
//
// A lock is labelled with its contention.Name, or else with the function that
// usually locks it. The first 100 to be contended get a label of their own, and
// the rest share "(other)". A lost event's lock is lost with it, so that count
// has no label.
//
// The collector only watches: start the recording with package contention.
package lctprom
