package format

import "fmt"

// A tag names one section of a chunk's body. Tags from 1 up are the places in
// layouts, and the tags below leave room for more of those.
type tag uint64

const (
	eventsTag tag = 100
	shapesTag tag = 101
)

// maxSections bounds the sections of one chunk, known or not.
const maxSections = 1024

func appendBody(buf []byte, k *Chunk) []byte {
	c := &codec{buf: buf}
	section := func(t tag, fill func()) {
		number(c, "tag", &t)
		c.sized(fill)
	}
	for i, layout := range layouts {
		section(tag(i+1), func() { layout(c, k) })
	}
	var shapes []shape
	section(eventsTag, func() { c.buf, shapes = appendEvents(c.buf, k) })
	section(shapesTag, func() { shapeTable(c, &shapes) })
	return c.buf
}

func decodeBody(body []byte, k *Chunk) error {
	c := &codec{buf: body, reading: true}
	var events []byte // they need the shapes, which follow them
	shapes := make([]shape, 1)
	var previous tag
	for sections := 1; len(c.buf) > 0; sections++ {
		t := tag(c.uvarint("tag"))
		content := c.cut("section", MaxChunkBytes)
		rest := c.buf
		c.buf = content
		switch {
		case t <= previous:
			c.fail("section %d is out of order", t)
		case sections > maxSections:
			c.fail("sections: over the limit of %d", maxSections)
		case t <= tag(len(layouts)):
			layouts[t-1](c, k)
		case t == shapesTag:
			shapeTable(c, &shapes)
		case t == eventsTag:
			events = content
			c.buf = nil
		default:
			c.skipTable()
		}
		if c.err != nil {
			return c.err
		}
		if len(c.buf) > 0 {
			return fmt.Errorf("section %d: %d bytes follow its last entry", t, len(c.buf))
		}
		c.buf = rest
		previous = t
	}
	k.Skipped = c.skipped
	return decodeEvents(events, shapes, k)
}

// skipTable passes over a table that a later release has added.
func (c *codec) skipTable() {
	const name = "unknown table"
	for range c.count(name, 0, MaxTable) {
		c.cut(name, MaxChunkBytes)
	}
	c.skipped.Tables++
}
