package reader

import "github.com/lcttrace/lcttrace/internal/trace/format"

type (
	// A Chunk is a header, the tables of package metadata, and the Events that
	// refer to them. Skipped counts what a later release added.
	Chunk = format.Chunk

	// An Event is one thing that happened.
	Event = format.Event

	// A Kind says what an Event reports. It prints as its name in docs/format.md.
	Kind = format.Kind
)

// The kinds of event. docs/format.md says what each carries.
const (
	Contend = format.Contend // a goroutine found a lock held
	Enter   = format.Enter   // it acquired the lock
	Release = format.Release // it released the lock
	Claim   = format.Claim   // a writer began to wait for readers
	Retire  = format.Retire  // a lock was collected or forgotten
	Lost    = format.Lost    // events were dropped
	Mark    = format.Mark    // a phase began
	Pause   = format.Pause   // the world was stopped
	GoStart = format.GoStart // a goroutine was seen for the first time
	GoEnd   = format.GoEnd   // a goroutine ended
	Wake    = format.Wake    // a goroutine ended another's sleep
	Sleep   = format.Sleep   // a goroutine slept on a channel, Cond or WaitGroup
	Unload  = format.Unload  // code was retired
	Shed    = format.Shed    // mode all gave up a lock

	Activity = format.Activity // what a holder was doing
	Found    = format.Found    // where a goroutine was, while a wait was long
	Queued   = format.Queued   // a goroutine waited for a pool or a full channel
	Returned = format.Returned // it gave back what others waited for
	Requests = format.Requests // a count of requests that have ended
	Peak     = format.Peak     // the most requests that ran at once
	Finish   = format.Finish   // one request ended

	Path    = format.Path    // a request ended, and its steps follow
	Through = format.Through // a lock or a queue on its path
	Step    = format.Step    // what the root of its path was doing
	Crowd   = format.Crowd   // further open waits, which are only counted

	Tick  = format.Tick  // every goroutine was sampled
	Span  = format.Span  // what one was doing at some ticks, and who woke it
	Held  = format.Held  // it had a lock at some ticks
	Timed = format.Timed // its benchmark's timer ran
	Shift = format.Shift // another goroutine worked on its task
)
