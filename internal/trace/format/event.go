package format

import "github.com/lcttrace/lcttrace/metadata"

// A Kind says what an event reports.
type Kind uint8

// The kinds of event. Their numbers are part of the format.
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

	// GoStart: the goroutine, seen for the first time, was created at most Span ago.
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
	// same place, and have no event. If Open, none could run.
	Found

	// Queued: the goroutine has waited for the last Span in a queue of the kind Text. If
	// Thinned, it stands for Value waits. If Open, it is still waiting when the chunk ends,
	// and Value units of the pool had been taken when it came.
	Queued

	// Returned: the goroutine gave back to the queue what it had for the last Span, as far
	// as anybody waited. If Open, it has Value units still, and is at the stack.
	Returned

	// Requests: Value requests named Text have ended since the last chunk, and took Span
	// together. They are all in one bucket of latency.
	Requests

	// Peak: at most Value requests named Text have been running at once since the last
	// chunk. Without a Text it counts them all.
	Peak

	// Finish: the goroutine's request, which has had a wait, ends with a latency of Value.
	// Only a trace without paths has it.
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
	// NumKinds bounds the kinds.
	NumKinds
)

// Flags qualify an event.
type Flags uint8

// The flags. Their numbers are part of the format.
const (
	Read     Flags = 1 << iota // the lock is wanted or held for reading
	Thinned                    // Time is rounded down to the lock's sampling grid
	Weighted                   // this short wait stands for all those in one grid cell
	Spin                       // this thinned wait ended unseen by the holder
	Try                        // acquired by TryLock or TryRLock
	Open                       // it has not ended
	Aside                      // these requests are no work of their own: they are parts of others, or streams
	Cut                        // the stack is not whole, or is where the goroutine was a moment ago

	allFlags = 1<<iota - 1
)

// FlagNames spells the flags, lowest first.
var FlagNames = [...]string{"read", "thinned", "weighted", "spin", "try", "open", "aside", "cut"}

// An Event is one thing that happened. Times are nanoseconds since the start of
// the stream. Fields that the kind does not have are zero.
type Event struct {
	Time      int64
	Span      int64
	Value     int64
	Lock      metadata.LockRef
	Goroutine metadata.GoroutineRef
	Stack     metadata.StackRef
	Text      metadata.TextRef
	Holder    metadata.StackRef
	Kind      Kind
	Flags     Flags
}

// A Spec says which references the events of one kind carry. A lock or a
// goroutine is required where it is carried; a stack or a text may be 0.
type Spec struct {
	Name                                 string
	Lock, Goroutine, Stack, Text, Holder bool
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
	GoStart: {Name: "go-start", Goroutine: true},
	GoEnd:   {Name: "go-end", Goroutine: true},
	Wake:    {Name: "wake", Goroutine: true, Stack: true},
	Sleep:   {Name: "sleep", Goroutine: true, Stack: true, Text: true},
	Unload:  {Name: "unload", Text: true},
	Shed:    {Name: "shed", Lock: true},

	Activity: {Name: "activity", Lock: true, Goroutine: true, Stack: true, Text: true, Holder: true},
	Found:    {Name: "found", Goroutine: true, Stack: true, Text: true},
	Queued:   {Name: "queued", Lock: true, Goroutine: true, Stack: true, Text: true},
	Returned: {Name: "returned", Lock: true, Goroutine: true, Stack: true, Text: true},
	Requests: {Name: "requests", Text: true},
	Peak:     {Name: "peak", Text: true},
	Finish:   {Name: "finish", Goroutine: true},

	Path:    {Name: "path", Goroutine: true, Text: true},
	Through: {Name: "through", Lock: true, Stack: true, Text: true, Holder: true},
	Step:    {Name: "step", Stack: true, Text: true, Holder: true},
	Crowd:   {Name: "crowd", Lock: true, Goroutine: true, Stack: true, Text: true},
}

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
