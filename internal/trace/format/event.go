package format

import (
	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/metadata"
)

// A Kind says what an event reports.
type Kind uint8

// The kinds of event. Their numbers are part of the format. A chunk that has the wait graph has no
// Wake, Sleep, Activity, Path, Through or Step, and no Queued that is not Open.
const (
	// Contend: the goroutine found the lock held. A nonzero Span is how long
	// the wait had already lasted, because it began before this chunk. If Thinned,
	// a nonzero Value multiplies what the wait stands for.
	Contend Kind = iota + 1

	// Enter: the goroutine acquired the lock. After a wait, Value is the part
	// of it spent runnable and, if Thinned, Span is its true length.
	Enter

	// Release: the goroutine released the lock. If Thinned, a nonzero Span is the
	// time since the point of the sample before.
	Release

	// Claim: a writer reached the head of the queue and now waits for readers.
	Claim

	// Retire: the lock was collected, or the recorder had to forget it.
	Retire

	// Lost: Value events were dropped, from now until Span later.
	Lost

	// Mark: the phase named Text begins.
	Mark

	// Pause: the world was stopped for the last Span, for the reason Text.
	// Value is the pause's ID.
	Pause

	// GoStart: the goroutine, seen for the first time, was created at most Span ago. Waker, if
	// it is known, is its creator.
	GoStart

	// GoEnd: the goroutine ends.
	GoEnd

	// Wake: the goroutine ended the sleep of the goroutine whose ID is Value.
	Wake

	// Sleep: the goroutine slept for the last Span on what Text names, such as
	// a channel. Value is the part of it spent runnable. If Open, it sleeps still.
	Sleep

	// Unload: the code that Text names was retired, and Value stacks purged.
	Unload

	// Shed: mode all gave up the lock, which made events too fast. From now on it is
	// recorded as in mode contended.
	Shed

	// Activity: the goroutine, which had the lock until the call Holder, was doing Text
	// for a Span that ended Value before now. If Weighted, the hold has no release in
	// the trace, and this is only a sample of what such holds do. Without a Span it is not even
	// that, but only a stack for the samples that were running and have none.
	Activity

	// Found: a census found this goroutine doing Text at the stack. Value more were at the
	// same place, and have no event. They have been there for Span on average, if that is known.
	// If Open, none could run. If Try, they sleep on channels that they have made for an answer.
	Found

	// Queued: the goroutine has waited for the last Span in a queue of the kind Text. If
	// Thinned, it stands for Value waits. If Open, it is still waiting when the chunk ends,
	// and Value units of the pool had been taken when it came.
	Queued

	// Returned: the goroutine gave back to the queue what it had for the last Span, as far as anybody waited. If
	// Open, it has Value units still, and has been at the stack for Span. It has ended if
	// Cut, and has gone on to other work if Aside. Holder is where it took them, if that is known. Waker, if there is
	// one, is the goroutine that had it, and has left it to this one to give back.
	Returned

	// Requests: Value requests named Text have ended since the last chunk, and took Span
	// together. They are all in one bucket of latency. If Weighted, each has a Finish too.
	Requests

	// Peak: at most Value requests named Text have been running at once since the last
	// chunk. Without a Text it counts them all.
	Peak

	// Finish: the goroutine's request ends with a latency of Value. Text is its [OtelSpan]. With the wait
	// graph every request that covers a tick has one, and otherwise each that has waited. Its first Span
	// came before its handler. But if Weighted, it is a run of a benchmark: Value is a mean, and the Timed
	// events before it stand for Span.
	Finish
	// Path: the goroutine's request ends with a latency of Value, and its steps follow at once,
	// earliest first. They stand for Span of the time of such requests. Text is its trace ID.
	Path

	// Through: the steps that follow pass through the lock or, with a Text, the queue of that
	// kind. A goroutine waited for it at the stack, and the call Holder released it.
	Through

	// Step: for Span of the path its root was doing Text at the stack. The request's own
	// goroutine was asleep at Holder, unless it was the root. The way between them is the last
	// Value events of the kind Through.
	Step

	// Crowd: Value further goroutines, such as this one, are waiting at the stack when the chunk
	// ends, and have been for Span on average. With a Text they are in a queue of that kind.
	Crowd
	// Tick: a sample of every goroutine. It stands for the last Span, and for any time from now
	// until that of the next tick begins.
	Tick
	// Span: the goroutine was doing Text at the stack for the last Span, which covers a tick. It may
	// have waited for a lock or, if InPool or InBacklog, in a queue. Waker ended that, at the stack Holder.
	// A nonzero Value is for how many such waits it stands. If Cut, it left the queue with nothing.
	// If Try, it has slept on a channel that it had made for an answer.
	// If Weighted, it is the mean of the spans of Value goroutines in a crowd, which have none of their own.
	// A span of being runnable overrides the end of the span before it.
	Span
	// Held: the goroutine has released the lock at the stack. It had it for a Span that ended Value
	// after now, and that covers a tick or a sample. If Weighted, the release is not in the trace.
	Held
	// Timed: the timer of the goroutine's benchmark ran for a Span that ended Value ago.
	Timed
	// Shift: Waker has worked on the task that the goroutine is about to finish, for a Span that ended Value ago.
	// Only a task that another goroutine has begun has these. They come latest first, and the last is that one's.
	Shift

	// NumKinds bounds the kinds.
	NumKinds
)

// Flags qualify an event.
type Flags uint16

// The flags. Their numbers are part of the format.
const (
	Read      Flags = 1 << iota // the lock is wanted or held for reading
	Thinned                     // Time is rounded down to the lock's sampling grid
	Weighted                    // this short wait stands for all those in one grid cell
	Spin                        // this thinned wait ended unseen by the holder
	Try                         // acquired by TryLock or TryRLock
	Open                        // it has not ended
	Aside                       // these requests are no work of their own: they are parts of others, or streams
	Cut                         // the stack is not whole, or is where the goroutine was a moment ago
	InPool                      // the span is a wait for a pool
	InBacklog                   // the span is a wait for room in a channel

	allFlags = 1<<iota - 1
)

// FlagNames spells the flags, lowest first.
var FlagNames = [...]string{"read", "thinned", "weighted", "spin", "try", "open", "aside", "cut", "pool", "backlog"}

// An Event is one thing that happened. Times are nanoseconds since the start of
// the stream. Fields that the kind does not have are zero.
type Event struct {
	Time      int64
	Span      int64
	Value     int64
	Waker     ids.Goroutine
	Lock      metadata.LockRef
	Goroutine metadata.GoroutineRef
	Stack     metadata.StackRef
	Text      metadata.TextRef
	Holder    metadata.StackRef
	Kind      Kind
	Flags     Flags
}

// A Spec says which references the events of one kind carry. A lock or a
// goroutine is required where it is carried, but for a span's lock. The others may be 0.
type Spec struct {
	Name                                        string
	Lock, Goroutine, Stack, Text, Holder, Waker bool
}

// Specs is the event table.
var Specs = [NumKinds]Spec{
	Contend: {Name: "contend", Lock: true, Goroutine: true, Stack: true},
	Enter:   {Name: "enter", Lock: true, Goroutine: true, Stack: true},
	Release: {Name: "release", Lock: true, Goroutine: true, Stack: true},
	Claim:   {Name: "claim", Lock: true, Goroutine: true},
	Retire:  {Name: "retire", Lock: true},
	Lost:    {Name: "lost"},
	Mark:    {Name: "mark", Text: true},
	Pause:   {Name: "pause", Text: true},
	GoStart: {Name: "go-start", Goroutine: true, Waker: true},
	GoEnd:   {Name: "go-end", Goroutine: true},
	Wake:    {Name: "wake", Goroutine: true, Stack: true},
	Sleep:   {Name: "sleep", Goroutine: true, Stack: true, Text: true},
	Unload:  {Name: "unload", Text: true},
	Shed:    {Name: "shed", Lock: true},

	Activity: {Name: "activity", Lock: true, Goroutine: true, Stack: true, Text: true, Holder: true},
	Found:    {Name: "found", Goroutine: true, Stack: true, Text: true},
	Queued:   {Name: "queued", Lock: true, Goroutine: true, Stack: true, Text: true},
	Returned: {Name: "returned", Lock: true, Goroutine: true, Stack: true, Text: true, Holder: true, Waker: true},
	Requests: {Name: "requests", Text: true},
	Peak:     {Name: "peak", Text: true},
	Finish:   {Name: "finish", Goroutine: true, Text: true},

	Path:    {Name: "path", Goroutine: true, Text: true},
	Through: {Name: "through", Lock: true, Stack: true, Text: true, Holder: true},
	Step:    {Name: "step", Stack: true, Text: true, Holder: true},
	Crowd:   {Name: "crowd", Lock: true, Goroutine: true, Stack: true, Text: true},

	Tick:  {Name: "tick"},
	Span:  {Name: "span", Lock: true, Goroutine: true, Stack: true, Text: true, Holder: true, Waker: true},
	Held:  {Name: "held", Lock: true, Goroutine: true, Stack: true},
	Timed: {Name: "timed", Goroutine: true},
	Shift: {Name: "shift", Goroutine: true, Waker: true},
}

// needsLock reports whether every event of the kind has a lock.
func (k Kind) needsLock() bool { return Specs[k].Lock && k != Span }

// String returns the kind's name in the text form.
func (k Kind) String() string {
	if k == 0 || k >= NumKinds {
		return "invalid"
	}
	return Specs[k].Name
}

// Nobody is the ID of a goroutine that was found by a census that gives no IDs.
const Nobody = 1<<56 - 1

// HangTime is for how many nanoseconds a wait lasts before it may be a hang. The recorder then
// takes a census, and a report looks for the holder.
const HangTime = 1e9
