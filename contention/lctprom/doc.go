// Package lctprom exports a program's lock contention as Prometheus metrics.
//
//	lcttrace_lock_wait_seconds{lock,class}          histogram of the waits that have ended
//	lcttrace_lock_thinned_waits_total{lock,class}   of those, estimated and not recorded
//	lcttrace_lock_waiters{lock,class}               goroutines that are waiting now
//	lcttrace_queue_wait_seconds{queue}              the same for pools and full channels
//	lcttrace_queue_waiters{queue}
//	lcttrace_lost_events_total                      events that could not be written
//	lcttrace_recording                              1 while recording, or 0
//
// The label lock is a lock's contention.Name, or else the function that usually locks
// it. The label class is its name in the source, if the binary is from lcttrace build,
// and otherwise the same. The first 100 classes to be contended get labels of their own,
// and the rest share "(other)". A lost event's lock is lost with it, so that count has
// no label.
//
// The collector only watches: start the recording with package contention.
package lctprom
