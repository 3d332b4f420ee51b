package format

import (
	"encoding/binary"
	"fmt"
	"slices"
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
	now := k.Start
	for i := 0; i < n && c.err == nil; i++ {
		head := c.uvarint("event kind")
		kind := Kind(head & kindMask)
		if c.err == nil && (kind == 0 || kind >= NumKinds || head>>flagShift > allFlags) {
			return fmt.Errorf("event %d: unknown kind or flags in %#x", i, head)
		}
		now += int64(c.uvarint("event time"))
		e, spec := &k.Events[i], &Specs[kind]
		*e = Event{Time: now, Kind: kind, Flags: Flags(head >> flagShift)}
		readIf(c, spec.Lock, "event lock", &e.Lock)
		readIf(c, spec.Goroutine, "event goroutine", &e.Goroutine)
		readIf(c, spec.Stack, "event stack", &e.Stack)
		readIf(c, spec.Text, "event text", &e.Text)
		readIf(c, head&hasSpan != 0, "event span", &e.Span)
		readIf(c, head&hasValue != 0, "event value", &e.Value)
	}
	if len(c.buf) > 0 {
		c.fail("%d bytes follow the last event", len(c.buf))
	}
	return c.err
}

func readIf[N ~uint32 | ~int64](c *codec, present bool, field string, n *N) {
	switch {
	case !present:
	case len(c.buf) > 0 && c.buf[0] < 0x80:
		*n, c.buf = N(c.buf[0]), c.buf[1:]
	default:
		number(c, field, n)
	}
}
