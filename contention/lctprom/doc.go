// Package lctprom exports a program's lock contention as Prometheus metrics.
//
//	lcttrace_lock_wait_seconds{lock}          histogram of the waits that have ended
//	lcttrace_lock_thinned_waits_total{lock}   of those, estimated and not recorded
//	lcttrace_lock_waiters{lock}               goroutines that are waiting now
//	lcttrace_queue_wait_seconds{queue}        the same for pools and full channels
//	lcttrace_queue_waiters{queue}
//	lcttrace_lost_events_total                events that could not be written
//	lcttrace_cpu_seconds_total                CPU time that recording has taken
//	lcttrace_recording                        1 while recording, or 0
//
// The label lock is a lock's contention.Name; or else its name in the source, if the binary
// is from lcttrace build; or else the function that usually locks it. The first 100 to be
// contended get labels of their own, and the rest share "(other)". A lost event's lock is
// lost with it, so that count has no label.
//
// The collector only watches: start the recording with package contention.
package lctprom
