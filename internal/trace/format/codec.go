package format

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// A codec moves values to its buffer or, if reading, from it. After an error
// it reads only zeros.
type codec struct {
	buf      []byte
	reading  bool
	version1 bool // entries have no length, and nothing may be unknown
	err      error

	inEntry  bool // a field that the entry lacks reads as zero
	skipped  Skipped
	elements int // frames and labels so far
	names    int // bytes of function names so far
}

func (c *codec) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
	c.buf = nil
}

func (c *codec) uvarint(field string) uint64 {
	if c.inEntry && len(c.buf) == 0 {
		return 0
	}
	v, n := binary.Uvarint(c.buf)
	if n <= 0 {
		c.fail("%s: number is cut short or too long", field)
		return 0
	}
	c.buf = c.buf[n:]
	return v
}

func number[N ~uint32 | ~uint64 | ~int64](c *codec, field string, n *N) {
	if !c.reading {
		c.buf = binary.AppendUvarint(c.buf, uint64(*n))
		return
	}
	v := c.uvarint(field)
	*n = N(v)
	if uint64(*n) != v {
		c.fail("%s: %d is out of range", field, v)
	}
}

// count moves the number of things that follow, each at least a byte long.
func (c *codec) count(field string, n, limit int) int {
	v := uint64(n)
	number(c, field, &v)
	switch {
	case !c.reading:
	case v > uint64(limit):
		c.fail("%s: %d is over the limit of %d", field, v, limit)
		return 0
	case v > uint64(len(c.buf)):
		c.fail("%s: %d cannot fit in the rest of the chunk", field, v)
		return 0
	}
	return int(v)
}

// cut reads a length, and returns that many bytes.
func (c *codec) cut(field string, limit int) []byte {
	n := c.count(field, 0, limit)
	content := c.buf[:n]
	c.buf = c.buf[n:]
	return content
}

// sized writes what fill appends, after its length.
func (c *codec) sized(fill func()) {
	at := len(c.buf)
	c.buf = append(c.buf, 0)
	fill()
	var room [binary.MaxVarintLen64]byte
	length := binary.AppendUvarint(room[:0], uint64(len(c.buf)-at-1))
	c.buf = slices.Replace(c.buf, at, at+1, length...)
}

// entry moves one entry of a table. Its length lets a reader skip the fields
// that a later release has added.
func (c *codec) entry(table string, fields func()) {
	switch {
	case c.version1:
		fields()
	case !c.reading:
		c.sized(fields)
	default:
		content := c.cut(table, MaxChunkBytes)
		rest := c.buf
		c.buf = content
		c.inEntry = true
		fields()
		c.inEntry = false
		if len(c.buf) > 0 {
			c.skipped.Fields++
		}
		if c.err == nil {
			c.buf = rest
		}
	}
}

func (c *codec) flags(field string, flags ...*bool) {
	var bits uint64
	for i, set := range flags {
		if *set {
			bits |= 1 << i
		}
	}
	number(c, field, &bits)
	if !c.reading {
		return
	}
	for i, set := range flags {
		*set = bits&(1<<i) != 0
	}
	switch {
	case bits>>len(flags) == 0:
	case c.version1:
		c.fail("%s: unknown bits in %#x", field, bits)
	default:
		c.skipped.Fields++
	}
}

func (c *codec) text(field string, s *string) {
	if c.reading {
		*s = string(c.cut(field, MaxString))
		return
	}
	c.count(field, len(*s), MaxString)
	c.buf = append(c.buf, *s...)
}

// suffix moves a string as the length of the prefix that it shares with
// previous, and the rest.
func (c *codec) suffix(field, previous string, s *string) {
	var shared uint32
	for int(shared) < min(len(previous), len(*s)) && previous[shared] == (*s)[shared] {
		shared++
	}
	rest := (*s)[shared:]
	number(c, field, &shared)
	c.text(field, &rest)
	if !c.reading {
		return
	}
	if uint64(shared) > uint64(len(previous)) {
		c.fail("%s: shares more than the entry before it has", field)
		return
	}
	c.names += int(shared) + len(rest)
	if c.names > MaxChunkBytes {
		c.fail("%s: names expand past the limit of %d bytes", field, MaxChunkBytes)
		return
	}
	*s = previous[:shared] + rest
}

// single moves a table that has one entry.
func (c *codec) single(name string, fields func()) {
	if !c.version1 && c.count(name, 1, 1) != 1 {
		c.fail("%s: it is missing", name)
	}
	c.entry(name, fields)
}

// table moves all entries but the zero one.
func table[T any](c *codec, name string, entries *[]T, fields func(*T)) {
	n := c.count(name, len(*entries)-1, MaxTable)
	if c.reading {
		*entries = slices.Grow(*entries, n)[:1+n]
		clear(*entries)
	}
	for i := 1; i <= n && c.err == nil; i++ {
		c.entry(name, func() { fields(&(*entries)[i]) })
	}
}

// rows moves a table to which nothing refers, and which so has no zero entry.
func rows[T any](c *codec, name string, entries *[]T, fields func(*T)) {
	n := c.count(name, len(*entries), MaxTable)
	if c.reading && n > 0 {
		*entries = make([]T, n)
	}
	for i := 0; i < n && c.err == nil; i++ {
		c.entry(name, func() { fields(&(*entries)[i]) })
	}
}

func list[T any](c *codec, field string, items *[]T, limit int, item func(*T)) {
	n := c.count(field, len(*items), limit)
	if c.reading {
		c.elements += n
		if c.elements > MaxElements {
			c.fail("%s: over the limit of %d in a chunk", field, MaxElements)
			return
		}
		*items = make([]T, n)
	}
	for i := range *items {
		item(&(*items)[i])
	}
}
