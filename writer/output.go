package writer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/rt"
)

const (
	// maxQueued is the bytes that may await a slow sink, or minQueued chunks if that
	// is more. Chunks beyond it are dropped, and a reader counts their events from the gap.
	maxQueued = 4 << 20
	minQueued = 4

	// patience is how long anyone waits for a sink that makes no progress.
	patience = 2 * time.Second

	// A job that takes longer than longestJob has been waiting for its sink.
	longestJob = 200 * time.Millisecond
)

var errStalled = errors.New("the output is stalled; the end of the trace was not written")

// An Output is one destination of a stream.
type Output struct {
	w       *Writer
	sink    sink
	trigger *trigger // if set, the sink gets dumps of the ring and nothing else
	last    *chunk   // guarded by w.mu
	wake    *rt.Signal
	done    chan struct{}

	mu      rt.Mutex
	jobs    []job
	queued  int
	dropped int // chunks
	stalled bool
	err     error
}

type job struct {
	do     func() error
	bytes  int
	events int
	final  bool
}

// Attach sends dst the stream from now on, one whole chunk to a Write.
func (w *Writer) Attach(dst io.Writer) *Output { return w.attach(streamSink{dst}, nil) }

func (w *Writer) attach(s sink, t *trigger) *Output {
	o := &Output{w: w, sink: s, trigger: t, wake: rt.NewSignal(), done: make(chan struct{})}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		close(o.done)
		return o
	}
	if w.flusher.header.Index > 0 {
		w.flush(asked) // the past is not o's
	}
	w.outputs = append(w.outputs, o)
	rt.Go(o.run)
	w.flush(asked) // so that even a trace cut short at once says what it is of
	return o
}

// offer queues c, or for a flight recorder a dump if one is due.
func (o *Output) offer(c *chunk, r *ring) {
	o.last = c
	switch {
	case o.trigger == nil:
		o.queue(job{do: func() error { return o.sink.write(c) }, bytes: len(c.data), events: c.events})
	case o.trigger.due && o.trigger.following: // it has all that went before
		o.trigger.due = false
		o.offer(c, r)
	case o.trigger.due:
		o.trigger.due = false
		o.trigger.following = true
		chunks := slices.Clone(r.chunks)
		o.queue(job{bytes: int(r.size), events: r.events(), do: func() error {
			return cmp.Or(o.writeAll(chunks), o.sink.(*fileSink).rotate())
		}})
	case o.trigger.following:
		over := o.trigger.over
		o.trigger.following = !over
		o.trigger.over = false
		follow := func() error { return o.sink.(*fileSink).follow(c, over) }
		o.queue(job{do: follow, bytes: len(c.data), events: c.events})
	}
}

func (o *Output) writeAll(chunks []*chunk) (err error) {
	for _, c := range chunks {
		err = cmp.Or(err, o.sink.write(c))
	}
	return err
}

// finish queues the end of the trace. o.w.mu must be held.
func (o *Output) finish(r *ring) {
	last := o.last
	var chunks []*chunk
	if o.trigger != nil && !o.trigger.following {
		chunks = slices.Clone(r.chunks)
	}
	o.queue(job{final: true, do: func() error { return cmp.Or(o.writeAll(chunks), o.sink.finish(last)) }})
}

func (o *Output) queue(j job) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if j.bytes > 0 && len(o.jobs) >= minQueued && o.queued+j.bytes > maxQueued {
		o.dropped++
		o.sink.lose(j.events)
		return
	}
	o.jobs = append(o.jobs, j)
	o.queued += j.bytes
	o.wake.Raise()
}

func (o *Output) run() {
	defer close(o.done)
	for {
		j, ok := o.next()
		if !ok {
			o.wake.Wait()
			continue
		}
		rt.BeginChore()
		watch := rt.StartStopwatch()
		err := attempt(j.do)
		o.w.buffers.Spend(min(watch.Read(), int64(longestJob)))
		rt.EndChore()
		o.mu.Lock()
		o.queued -= j.bytes
		o.err = cmp.Or(o.err, err)
		o.mu.Unlock()
		if j.final {
			return
		}
	}
}

func (o *Output) next() (j job, ok bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.jobs) == 0 {
		return job{}, false
	}
	j = o.jobs[0]
	o.jobs = slices.Delete(o.jobs, 0, 1)
	return j, true
}

// attempt keeps a sink's panic from ending the program.
func attempt(do func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the output panicked: %v", p)
		}
	}()
	return do()
}

// Sync flushes, and waits briefly for the destination to have it all.
func (o *Output) Sync() {
	o.w.Flush()
	reached := make(chan struct{})
	o.queue(job{do: func() error { close(reached); return nil }})
	timer := time.NewTimer(patience)
	defer timer.Stop()
	select {
	case <-reached:
	case <-o.done:
	case <-timer.C:
	}
}

// Detach finishes the output's trace, and returns the first error that it met.
// It gives up on a destination that takes more than two seconds.
func (o *Output) Detach() error {
	w := o.w
	w.mu.Lock()
	if i := slices.Index(w.outputs, o); i >= 0 {
		w.flush(ending)
		w.outputs = slices.Delete(w.outputs, i, i+1)
		o.finish(&w.ring)
	}
	w.mu.Unlock()
	return o.await(time.Now().Add(patience))
}

func (o *Output) await(deadline time.Time) error {
	o.mu.Lock()
	stalled := o.stalled
	o.mu.Unlock()
	if stalled {
		return errStalled
	}
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	select {
	case <-o.done:
	case <-timer.C:
		select {
		case <-o.done: // the time went on another output
			return o.result()
		default:
		}
		// The write in progress cannot be recalled, but none need follow it.
		o.mu.Lock()
		defer o.mu.Unlock()
		o.jobs = []job{{final: true, do: func() error { return nil }}}
		o.stalled = true
		o.wake.Raise()
		return errStalled
	}
	return o.result()
}

func (o *Output) result() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err == nil && o.dropped > 0 {
		return fmt.Errorf("the output was too slow: chunks were dropped (%d)", o.dropped)
	}
	return o.err
}
