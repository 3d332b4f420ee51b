// Package lcthttp serves a program's recording over HTTP.
//
// Mount [Handler] on a server of your own, or call [Listen]. A program that
// imports this package also listens at start-up if LCTTRACE_HTTP holds an
// address. Otherwise nothing listens, and nothing is registered.
//
// The endpoints, under /debug/lcttrace/ or wherever the handler is mounted:
//
//	GET  report     the verdict on the recent past, as text or with ?format=json
//	GET  profile    a pprof profile since start-up, or of the next ?seconds=N
//	GET  trace      a trace of the next ?seconds=N (5 by default)
//	GET  snapshot   a trace of the recent past
//	GET  waiting    who is waiting right now, as text or with ?format=json
//	POST start      begin recording, optionally with ?mode=all
//	POST stop       end the recording
//	POST mode       change to ?mode=contended or ?mode=all
//
// profile also takes side=holder|waiter|root|cause|path, and lock_frame=1 to show the
// lock as a frame. A request lasts at most five minutes, and eight run at a time.
//
// The endpoints have no authentication, and show function names and labels.
package lcthttp
