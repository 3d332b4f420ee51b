package format

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/metadata"
)

// A fieldSet says which numbers an event has after its time. They come in the
// order of these bits, so a new field takes the next one.
type fieldSet uint64

const (
	hasLock fieldSet = 1 << iota
	hasGoroutine
	hasStack
	hasText
	hasSpan
	hasValue
	hasHolder
	hasWaker

	knownFields = iota
)

// fields returns what an event of this kind may have.
func (s *Spec) fields() fieldSet {
	const span, value = true, true // every kind may have these
	var set fieldSet
	for i, carried := range [...]bool{s.Lock, s.Goroutine, s.Stack, s.Text, span, value, s.Holder, s.Waker} {
		if carried {
			set |= 1 << i
		}
	}
	return set
}

// A shape is what many events have in common. Each event begins with a reference
// to one, so a reader can step over an event that it does not know.
type shape struct {
	kind, flags uint64
	fields      fieldSet
}

func shapeTable(c *codec, shapes *[]shape) {
	table(c, "shapes", shapes, func(s *shape) {
		number(c, "event kind", &s.kind)
		number(c, "event flags", &s.flags)
		number(c, "event fields", &s.fields)
	})
}

// appendEvents encodes c's events, and returns the shapes to which they refer.
func appendEvents(buf []byte, c *Chunk) ([]byte, []shape) {
	var latest [NumKinds][1 << knownFields]uint16 // shape, by kind and fields
	shapes := make([]shape, 1)
	buf = binary.AppendUvarint(buf, uint64(len(c.Events)))
	now := c.Start
	for i := range c.Events {
		e := &c.Events[i]
		fields := e.fields()
		ref := &latest[e.Kind][fields]
		if s := (shape{uint64(e.Kind), uint64(e.Flags & allFlags), fields}); shapes[*ref] != s {
			if !slices.Contains(shapes, s) {
				shapes = append(shapes, s)
			}
			*ref = uint16(slices.Index(shapes, s))
		}
		buf = binary.AppendUvarint(buf, uint64(*ref))
		buf = binary.AppendUvarint(buf, uint64(e.Time-now))
		buf = appendIf(buf, fields&hasLock != 0, uint64(e.Lock))
		buf = appendIf(buf, fields&hasGoroutine != 0, uint64(e.Goroutine))
		buf = appendIf(buf, fields&hasStack != 0, uint64(e.Stack))
		buf = appendIf(buf, fields&hasText != 0, uint64(e.Text))
		buf = appendIf(buf, fields&hasSpan != 0, uint64(e.Span))
		buf = appendIf(buf, fields&hasValue != 0, uint64(e.Value))
		buf = appendIf(buf, fields&hasHolder != 0, uint64(e.Holder))
		buf = appendIf(buf, fields&hasWaker != 0, uint64(e.Waker))
		now = e.Time
	}
	return buf, shapes
}

// fields returns those that e has. A field that is zero is left out.
func (e *Event) fields() fieldSet {
	return hasLock.when(e.Lock != 0) | hasGoroutine.when(e.Goroutine != 0) | hasStack.when(e.Stack != 0) |
		hasText.when(e.Text != 0) | hasSpan.when(e.Span != 0) | hasValue.when(e.Value != 0) |
		hasHolder.when(e.Holder != 0) | hasWaker.when(e.Waker != 0)
}

func (f fieldSet) when(present bool) fieldSet {
	if present {
		return f
	}
	return 0
}

func appendIf(buf []byte, present bool, v uint64) []byte {
	if present {
		return binary.AppendUvarint(buf, v)
	}
	return buf
}

// isKnown reports whether this release knows the kind of s.
func (s *shape) isKnown() bool { return s.kind > 0 && s.kind < uint64(NumKinds) }

// hasExtras reports whether s has more in it than this release knows of.
func (s *shape) hasExtras() bool {
	return !s.isKnown() || s.flags&^allFlags != 0 || s.fields&^Specs[s.kind].fields() != 0
}

func decodeEvents(section []byte, shapes []shape, k *Chunk) error {
	if section == nil {
		return nil
	}
	head := codec{buf: section, reading: true}
	n := head.count("events", 0, MaxEvents)
	if head.err != nil {
		return head.err
	}
	extras := make([]bool, len(shapes))
	for i := range shapes {
		extras[i] = shapes[i].hasExtras()
	}
	k.Events = slices.Grow(k.Events, n)[:n]
	in := cursor{buf: head.buf}
	now := k.Start
	kept := 0
	for i := range n {
		ref := in.next(true)
		if ref == 0 || ref >= uint64(len(shapes)) {
			return fmt.Errorf("event %d: it is missing, or has no such shape", i)
		}
		s := &shapes[ref]
		e := &k.Events[kept]
		if !in.event(e, s, now) {
			return fmt.Errorf("event %d: a number is cut short or too long", i)
		}
		now = e.Time
		if !extras[ref] || k.Skipped.trim(e, s) {
			kept++
		}
	}
	k.Events = k.Events[:kept]
	return in.finish()
}

// trim takes from e what this release does not know, and counts it. It reports
// whether an event is left.
func (skipped *Skipped) trim(e *Event, s *shape) bool {
	if !s.isKnown() {
		skipped.Events++
		return false
	}
	skipped.Fields++
	spec := &Specs[e.Kind]
	if !spec.Lock {
		e.Lock = 0
	}
	if !spec.Goroutine {
		e.Goroutine = 0
	}
	if !spec.Stack {
		e.Stack = 0
	}
	if !spec.Text {
		e.Text = 0
	}
	if !spec.Holder {
		e.Holder = 0
	}
	if !spec.Waker {
		e.Waker = 0
	}
	return true
}

// A cursor reads the numbers of events. It is a codec without the names of
// fields, so that it inlines.
type cursor struct {
	buf []byte
	at  int // past the end, after a number that was cut short or too long
}

// event reads all of an event but its head. It reports whether that went well.
func (c *cursor) event(e *Event, s *shape, previous int64) bool {
	e.Kind = Kind(s.kind)
	e.Flags = Flags(s.flags & allFlags)
	e.Time = previous + int64(c.next(true))
	lock := c.next(s.fields&hasLock != 0)
	goroutine := c.next(s.fields&hasGoroutine != 0)
	stack := c.next(s.fields&hasStack != 0)
	text := c.next(s.fields&hasText != 0)
	e.Span = int64(c.next(s.fields&hasSpan != 0))
	e.Value = int64(c.next(s.fields&hasValue != 0))
	holder := c.next(s.fields&hasHolder != 0)
	e.Waker = ids.Goroutine(c.next(s.fields&hasWaker != 0))
	if later := s.fields >> knownFields; later != 0 {
		for range bits.OnesCount64(uint64(later)) {
			c.next(true)
		}
	}
	e.Lock = metadata.LockRef(lock)
	e.Goroutine = metadata.GoroutineRef(goroutine)
	e.Stack = metadata.StackRef(stack)
	e.Text = metadata.TextRef(text)
	e.Holder = metadata.StackRef(holder)
	return c.at <= len(c.buf) && lock|goroutine|stack|text|holder <= math.MaxUint32
}

// next returns the next number if it is present, and otherwise 0.
func (c *cursor) next(present bool) (v uint64) {
	for shift := uint(0); present; shift += 7 {
		if c.at >= len(c.buf) || shift > 63 {
			c.at = len(c.buf) + 1
			return 0
		}
		b := c.buf[c.at]
		c.at++
		v |= uint64(b&0x7f) << shift
		present = b >= 0x80
	}
	return v
}

func (c *cursor) finish() error {
	if c.at < len(c.buf) {
		return fmt.Errorf("%d bytes follow the last event", len(c.buf)-c.at)
	}
	return nil
}
