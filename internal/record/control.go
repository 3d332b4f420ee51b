package record

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"sync"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/stackcache"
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

	Name(lock sync.Locker, class string)
	Mark(phase string)
	Unload(what string, retired func(pc uintptr) bool) int
}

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
	mu          sync.Mutex
	writer      *writer.Writer
	stacks      *stackcache.Cache
	serial      uint64
	text        map[string]string // the settings in force
	program     *claim
	launcher    *claim
	subscribers map[*io.Writer]*writer.Output
}

// A claim is one party's recording.
type claim struct {
	text    map[string]string
	outputs []*writer.Output
}

func (c *controller) Start(text map[string]string, dst io.Writer) error {
	return c.start(&c.program, text, dst, 0)
}

func (c *controller) start(who **claim, text map[string]string, dst io.Writer, interval time.Duration) error {
	set, err := parseSettings(text)
	switch {
	case err != nil:
		return err
	case rt.InBubble():
		return errors.New("cannot start inside a synctest bubble")
	case rt.Hosted:
		return errors.New("the standard library is instrumented, but the program was not built by this version of lcttrace")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if *who != nil {
		return errors.New("already recording")
	}
	w, fresh := c.writer, c.writer == nil
	if fresh {
		c.stacks = stackcache.New(stackBytes)
		w = writer.New(writer.Config{
			Interval: interval, Stacks: c.stacks, Flushed: flushed, Grid: powerOfTwoBelow(rt.ToTicks(widestCell)),
		})
		w.Describe(set.all, set.minWait)
	}
	mine := &claim{text: maps.Clone(text)}
	if set.file.Path != "" {
		o, err := w.AttachFile(set.file)
		if err != nil {
			if fresh {
				err = errors.Join(err, w.Close())
			}
			return err
		}
		mine.outputs = append(mine.outputs, o)
	}
	if dst != nil {
		mine.outputs = append(mine.outputs, w.Attach(dst))
	}
	if set.ring > 0 {
		w.Keep(set.ring)
	}
	*who, c.writer = mine, w
	if fresh { // otherwise the launcher's choice of events stands
		for dst := range c.subscribers {
			c.subscribers[dst] = w.Attach(*dst)
		}
		c.apply(mine.text, set)
	}
	return nil
}

func (c *controller) apply(text map[string]string, set *settings) {
	c.serial++
	c.text = map[string]string{"mode": "contended"}
	for name, value := range text {
		if value != "" {
			c.text[name] = value
		}
	}
	activate(newSession(c.writer, c.stacks, c.serial, set), set.sleeps)
}

func (c *controller) Change(changes map[string]string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.writer == nil {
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
	c.writer.Describe(set.all, set.minWait)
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

func (c *controller) stop(who **claim) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	mine := *who
	if mine == nil {
		return nil
	}
	*who = nil
	last := c.program == nil && c.launcher == nil
	if last {
		// The session goes on until the writer has closed, so that the waits in
		// the last chunk have their releases.
		_ = c.writer.Close() // each output's error goes to its own party
		activate(nil, false)
		c.writer, c.stacks, c.text = nil, nil, nil
	}
	for _, o := range mine.outputs {
		err = cmp.Or(err, o.Detach())
	}
	return err
}

func (c *controller) Snapshot(dst io.Writer) error {
	c.mu.Lock()
	w := c.writer
	c.mu.Unlock()
	if w == nil {
		return errNotRecording
	}
	return w.Snapshot(dst)
}

func (c *controller) Subscribe(dst io.Writer) (catchUp func(), cancel func() error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.subscribers == nil {
		c.subscribers = map[*io.Writer]*writer.Output{}
	}
	if c.subscribers[&dst] = nil; c.writer != nil {
		c.subscribers[&dst] = c.writer.Attach(dst)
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

func (*controller) Name(lock sync.Locker, class string) {
	if m := rt.Identify(lock); m != nil && !rt.Hosted {
		name(m, class)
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
