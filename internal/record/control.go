package record

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/process"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/writer"
)

// Control is everything that can be asked of a recorder. It mentions only the
// standard library, because a swapped program that is built against a patched
// GOROOT has two copies of this package, and one must drive the other.
type Control interface {
	// Start begins a recording. dst, if not nil, gets the stream too.
	Start(settings map[string]string, dst io.Writer) error
	Stop() error

	// Change changes the mode and the other settings that choose events.
	Change(settings map[string]string) error

	// Settings returns those in force, or nil if nothing is being recorded.
	Settings() map[string]string

	Snapshot(dst io.Writer) error

	// Subscribe sends dst every chunk of this and later recordings. catchUp
	// waits briefly for dst to have everything up to now.
	Subscribe(dst io.Writer) (catchUp func(), cancel func() error)

	// Unwritten returns how many events the files of all recordings have failed to get.
	Unwritten() int64

	// ShouldListen is true for its first caller, which is to serve the address in the environment.
	ShouldListen() bool

	Name(lock sync.Locker, class string)
	Mark(phase string)
	Request(name string) (end func())

	// Discard says that the caller's HTTP request is not one of the program's own.
	Discard()

	Unload(what string, retired func(pc uintptr) bool) int
}

// A Switch is a [Control] whose cost can be measured. That of an older launcher is none.
type Switch interface {
	// Without calls f while nothing is recorded or written, and then goes on with the same stream. The trace
	// has a gap that it does not declare.
	Without(f func())
}

// A Mutex is a lock of lcttrace's own, which is never traced. The goroutine that locks
// it must unlock it.
type Mutex = rt.Mutex

// Get returns the recorder that this program uses.
func Get() Control {
	if host, ok := rt.Host().(Control); ok {
		return host
	}
	return &own
}

var own controller

var errNotRecording = errors.New("not recording")

// A controller runs the stream for as long as anyone wants it: the program, or
// the launcher, whose recording the program cannot stop.
type controller struct {
	mu          rt.Mutex
	stream      *stream           // nil while nothing is recorded
	text        map[string]string // the settings in force
	program     *recording
	launcher    *recording
	subscribers map[*io.Writer]*writer.Output
	listening   atomic.Bool

	fakeClock func() sample.Time // for tests
}

// A recording is what the program, or the launcher, has asked for.
type recording struct{ outputs []*writer.Output }

func (c *controller) Start(text map[string]string, dst io.Writer) error {
	return c.start(&c.program, text, dst, 0)
}

func (c *controller) start(who **recording, text map[string]string, dst io.Writer, every time.Duration) error {
	set, err := parseSettings(text)
	switch {
	case err != nil:
		return err
	case rt.InBubble():
		return errors.New("cannot start inside a synctest bubble")
	case rt.Hosted:
		return errors.New("the standard library is instrumented, " +
			"but the program was not built by this version of lcttrace")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if *who != nil {
		return errors.New("already recording")
	}
	if c.stream != nil { // the choice of events stands
		*who, err = attach(c.stream.writer, set, dst)
		return err
	}
	if !rt.OpenGraph() {
		return errors.New("the system gives no memory for the wait graph")
	}
	s := newStream(every, c.fakeClock)
	s.writer.Describe(set.all, set.minWait)
	*who, err = attach(s.writer, set, dst)
	if err != nil {
		s.close()
		return err
	}
	c.stream = s
	for dst := range c.subscribers {
		c.subscribers[dst] = s.writer.Attach(*dst)
	}
	c.apply(text, set)
	return nil
}

// attach sends w's stream to where set says, and to dst unless that is nil.
func attach(w *writer.Writer, set *settings, dst io.Writer) (*recording, error) {
	r := new(recording)
	if set.file.Path != "" {
		o, err := w.AttachFile(set.file)
		if err != nil {
			return nil, err
		}
		r.outputs = append(r.outputs, o)
	}
	if dst != nil {
		r.outputs = append(r.outputs, w.Attach(dst))
	}
	if set.ring > 0 {
		w.Keep(set.ring)
	}
	return r, nil
}

func (c *controller) apply(text map[string]string, set *settings) {
	c.text = map[string]string{"mode": "contended"}
	for name, value := range text {
		if value != "" {
			c.text[name] = value
		}
	}
	activate(newSession(c.stream, set))
}

func (c *controller) Change(changes map[string]string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stream == nil {
		return errNotRecording
	}
	text := maps.Clone(c.text)
	maps.Copy(text, changes)
	set, err := parseSettings(text)
	if err != nil {
		return err
	}
	// A chunk marked as mode all must have all its events.
	if set.all {
		c.apply(text, set)
	}
	c.stream.writer.Describe(set.all, set.minWait)
	if !set.all {
		c.apply(text, set)
	}
	return nil
}

func (c *controller) Settings() map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.text)
}

func (c *controller) Stop() error { return c.stop(&c.program) }

func (c *controller) stop(who **recording) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	mine := *who
	if mine == nil {
		return nil
	}
	*who = nil
	if c.program == nil && c.launcher == nil {
		c.stream.close()
		c.stream = nil
		c.text = nil
	}
	for _, o := range mine.outputs {
		err = cmp.Or(err, o.Detach())
	}
	return err
}

func (c *controller) Snapshot(dst io.Writer) error {
	c.mu.Lock()
	s := c.stream
	c.mu.Unlock()
	if s == nil {
		return errNotRecording
	}
	return s.writer.Snapshot(dst)
}

func (c *controller) Without(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := current(); s != nil {
		s.buffers.Flushing.Lock()
		defer s.buffers.Flushing.Unlock()
		activate(nil)
		defer activate(s)
	}
	f()
}

func (c *controller) Subscribe(dst io.Writer) (catchUp func(), cancel func() error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.subscribers == nil {
		c.subscribers = map[*io.Writer]*writer.Output{}
	}
	c.subscribers[&dst] = nil
	if c.stream != nil {
		c.subscribers[&dst] = c.stream.writer.Attach(dst)
	}
	output := func(remove bool) *writer.Output {
		c.mu.Lock()
		defer c.mu.Unlock()
		o := c.subscribers[&dst]
		if remove {
			delete(c.subscribers, &dst)
		}
		return o
	}
	catchUp = func() {
		if o := output(false); o != nil {
			o.Sync()
		}
	}
	cancel = func() error {
		if o := output(true); o != nil {
			return o.Detach()
		}
		return nil
	}
	return catchUp, cancel
}

func (*controller) Unwritten() int64 { return process.Unwritten.Load() }

func (c *controller) ShouldListen() bool { return !c.listening.Swap(true) }

func (*controller) Name(lock sync.Locker, class string) {
	if l := rt.Identify(lock); l != nil && !rt.Hosted {
		name(l, class)
	}
}

func (*controller) Mark(phase string) {
	if s := current(); s != nil {
		s.writer.Mark(phase)
	}
}

func (*controller) Unload(what string, retired func(pc uintptr) bool) int {
	s := current()
	if s == nil {
		return 0
	}
	rt.Hide()
	n := s.stacks.Purge(retired)
	rt.Show()
	s.writer.Unload(what, n)
	return n
}
