package format

import (
	"fmt"
	"slices"
)

// Version 1 has the first of today's tables, in order, without tags or lengths.
// Its events begin with one number: the kind, two bits for the optional fields,
// and then the flags.
const (
	version1Tables = 11
	version1Kinds  = Unload
	version1Flags  = Try<<1 - 1

	kindMask     = 1<<4 - 1
	headHasSpan  = 1 << 4
	headHasValue = 1 << 5
	flagShift    = 6
)

func decodeVersion1(body []byte, k *Chunk) error {
	c := &codec{buf: body, reading: true, version1: true}
	for _, layout := range layouts[:version1Tables] {
		layout(c, k)
	}
	n := c.count("events", 0, MaxEvents)
	if c.err != nil {
		return c.err
	}
	var references [version1Kinds + 1]fieldSet
	for kind := range references {
		references[kind] = Specs[kind].fields() &^ (hasSpan | hasValue | hasWaker)
	}
	k.Events = slices.Grow(k.Events, n)[:n]
	in := cursor{buf: c.buf}
	now := k.Start
	for i := range k.Events {
		head := in.next(true)
		s := shape{kind: head & kindMask, flags: head >> flagShift}
		if s.kind == 0 || s.kind > uint64(version1Kinds) || s.flags > uint64(version1Flags) {
			return fmt.Errorf("event %d: it is missing, or has an unknown kind or flags in %#x", i, head)
		}
		s.fields = references[s.kind]
		if head&headHasSpan != 0 {
			s.fields |= hasSpan
		}
		if head&headHasValue != 0 {
			s.fields |= hasValue
		}
		if !in.event(&k.Events[i], &s, now) {
			return fmt.Errorf("event %d: a number is cut short or too long", i)
		}
		now = k.Events[i].Time
	}
	return in.finish()
}
