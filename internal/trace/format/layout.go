package format

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/lcttrace/lcttrace/metadata"
)

// chunk lays out the header and the tables.
func (c *codec) chunk(k *Chunk) {
	number(c, "stream", &k.Stream)
	number(c, "index", &k.Index)
	number(c, "events before", &k.Before)
	number(c, "start", &k.Start)
	number(c, "end", &k.End)
	number(c, "epoch", &k.Epoch)
	number(c, "minimum wait", &k.MinWait)
	c.flags("chunk flags", &k.All, &k.Marker, &k.Final, &k.Imported)

	p, s := &k.Process, &k.Cache
	number(c, "process ID", &p.PID)
	number(c, "GOMAXPROCS", &p.Procs)
	number(c, "build time", &p.Built)
	for _, text := range []*string{&p.Name, &p.Host, &p.Go, &p.Platform, &p.Main, &p.Revision, &p.Tags, &p.Recorder} {
		c.text("process", text)
	}
	for _, n := range []*uint64{&s.Hits, &s.Misses, &s.Overflows, &s.Purged, &s.Entries, &s.Bytes} {
		number(c, "cache statistics", n)
	}

	table(c, "modules", &k.Modules, func(m *metadata.Module) {
		c.text("module path", &m.Path)
		c.text("module version", &m.Version)
	})
	table(c, "packages", &k.Packages, func(p *metadata.Package) {
		c.text("package path", &p.Path)
		number(c, "package module", &p.Module)
	})
	var previous metadata.Function
	table(c, "functions", &k.Functions, func(f *metadata.Function) {
		c.suffix("function name", previous.Name, &f.Name)
		c.suffix("function file", previous.File, &f.File)
		number(c, "function package", &f.Package)
		previous = *f
	})
	table(c, "stacks", &k.Stacks, func(frames *[]metadata.Frame) {
		list(c, "frames", frames, MaxDepth, func(f *metadata.Frame) {
			number(c, "frame function", &f.Function)
			number(c, "frame line", &f.Line)
		})
	})
	table(c, "label sets", &k.Labels, func(labels *[]metadata.Label) {
		list(c, "labels", labels, MaxLabels, func(l *metadata.Label) {
			c.text("label key", &l.Key)
			c.text("label value", &l.Value)
		})
	})
	table(c, "goroutines", &k.Goroutines, func(g *metadata.Goroutine) {
		number(c, "goroutine ID", &g.ID)
		number(c, "goroutine creator", &g.Creator)
		number(c, "goroutine labels", &g.Labels)
	})
	table(c, "locks", &k.Locks, func(l *metadata.Lock) {
		number(c, "lock object", &l.Object)
		number(c, "lock monitor", &l.Monitor)
		c.text("lock class", &l.Class)
		c.flags("lock flags", &l.Full)
	})
	table(c, "texts", &k.Texts, func(s *string) { c.text("text", s) })
}

// A codec moves values to its buffer or, if reading, from it. After an error
// it reads only zeros.
type codec struct {
	buf      []byte
	reading  bool
	err      error
	elements int // frames and labels so far
	strings  int // bytes of text so far
}

func (c *codec) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
	c.buf = nil
}

func (c *codec) uvarint(field string) uint64 {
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
	if *n = N(v); uint64(*n) != v {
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

func (c *codec) flags(field string, flags ...*bool) {
	var bits uint32
	for i, f := range flags {
		if *f {
			bits |= 1 << i
		}
	}
	if number(c, field, &bits); !c.reading {
		return
	}
	if bits&(math.MaxUint32<<len(flags)) != 0 {
		c.fail("%s: unknown bits in %#x", field, bits)
	}
	for i, f := range flags {
		*f = bits&(1<<i) != 0
	}
}

func (c *codec) text(field string, s *string) {
	n := c.count(field, len(*s), MaxString)
	if c.reading {
		*s, c.buf = string(c.buf[:n]), c.buf[n:]
	} else {
		c.buf = append(c.buf, *s...)
	}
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
	if c.text(field, &rest); !c.reading {
		return
	}
	if uint64(shared) > uint64(len(previous)) {
		c.fail("%s: shares more than the entry before it has", field)
	} else if c.strings += int(shared) + len(rest); c.strings > MaxChunkBytes {
		c.fail("%s: names expand past the limit of %d bytes", field, MaxChunkBytes)
	} else {
		*s = previous[:shared] + rest
	}
}

// table moves all entries but the zero one.
func table[T any](c *codec, field string, entries *[]T, entry func(*T)) {
	n := c.count(field, len(*entries)-1, MaxTable)
	if c.reading {
		*entries = slices.Grow(*entries, n)[:1+n]
		clear(*entries)
	}
	for i := 1; i <= n && c.err == nil; i++ {
		entry(&(*entries)[i])
	}
}

func list[T any](c *codec, field string, items *[]T, limit int, item func(*T)) {
	n := c.count(field, len(*items), limit)
	if c.reading {
		if c.elements += n; c.elements > MaxElements {
			c.fail("%s: over the limit of %d in a chunk", field, MaxElements)
			return
		}
		*items = make([]T, n)
	}
	for i := range *items {
		item(&(*items)[i])
	}
}
