package format

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/metadata"
)

// An event starts with one number: the kind, two bits for the optional fields,
// then the flags. The common cases fit in a byte.
const (
	kindMask  = 1<<4 - 1
	hasSpan   = 1 << 4
	hasValue  = 1 << 5
	flagShift = 6
)

func appendEvents(buf []byte, c *Chunk) []byte {
	buf = binary.AppendUvarint(buf, uint64(len(c.Events)))
	now := c.Start
	for i := range c.Events {
		e := &c.Events[i]
		head := uint64(e.Kind) | uint64(e.Flags)<<flagShift
		if e.Span != 0 {
			head |= hasSpan
		}
		if e.Value != 0 {
			head |= hasValue
		}
		buf = binary.AppendUvarint(buf, head)
		buf = binary.AppendUvarint(buf, uint64(e.Time-now))
		now = e.Time
		spec := &Specs[e.Kind]
		buf = appendIf(buf, spec.Lock, uint64(e.Lock))
		buf = appendIf(buf, spec.Goroutine, uint64(e.Goroutine))
		buf = appendIf(buf, spec.Stack, uint64(e.Stack))
		buf = appendIf(buf, spec.Text, uint64(e.Text))
		buf = appendIf(buf, e.Span != 0, uint64(e.Span))
		buf = appendIf(buf, e.Value != 0, uint64(e.Value))
	}
	return buf
}

func appendIf(buf []byte, present bool, v uint64) []byte {
	if present {
		return binary.AppendUvarint(buf, v)
	}
	return buf
}

func (c *codec) events(k *Chunk) error {
	n := c.count("events", 0, MaxEvents)
	k.Events = slices.Grow(k.Events[:0], n)[:n]
	now, in := k.Start, cursor{buf: c.buf}
	for i := range k.Events {
		head := in.next(true)
		kind := Kind(head & kindMask)
		if kind == 0 || kind >= NumKinds || head>>flagShift > allFlags {
			return fmt.Errorf("event %d: it is missing, or has an unknown kind or flags in %#x", i, head)
		}
		now += int64(in.next(true))
		e, spec := &k.Events[i], &Specs[kind]
		lock, goroutine, stack, text := in.next(spec.Lock), in.next(spec.Goroutine), in.next(spec.Stack), in.next(spec.Text)
		e.Time, e.Kind, e.Flags = now, kind, Flags(head>>flagShift)
		e.Lock, e.Goroutine, e.Stack, e.Text = metadata.LockRef(lock), metadata.GoroutineRef(goroutine), metadata.StackRef(stack), metadata.TextRef(text)
		e.Span, e.Value = int64(in.next(head&hasSpan != 0)), int64(in.next(head&hasValue != 0))
		if in.at > len(in.buf) || lock|goroutine|stack|text > math.MaxUint32 {
			return fmt.Errorf("event %d: a number is cut short or too long", i)
		}
	}
	if in.at < len(in.buf) {
		c.fail("%d bytes follow the last event", len(in.buf)-in.at)
	}
	return c.err
}

// A cursor reads the numbers of events. It is a codec without the names of
// fields, so that it inlines.
type cursor struct {
	buf []byte
	at  int // past the end, after a number that was cut short or too long
}

// next returns the next number if it is present, and otherwise 0.
func (c *cursor) next(present bool) (v uint64) {
	for shift := uint(0); present; shift += 7 {
		if c.at >= len(c.buf) || shift > 56 {
			c.at = len(c.buf) + 1
			return 0
		}
		b := c.buf[c.at]
		v, present, c.at = v|uint64(b&0x7f)<<shift, b >= 0x80, c.at+1
	}
	return v
}
