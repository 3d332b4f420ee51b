package text

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// Parse reads the text form from r and writes the binary form to w.
func Parse(w io.Writer, r io.Reader) error {
	p := parser{
		out: w, locks: map[string]metadata.Lock{}, goroutines: map[string]goroutine{},
		stacks: map[string]*stack{}, streams: map[ids.Stream]format.Header{},
	}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, 1<<20)
	n := 1
	for ; lines.Scan(); n++ {
		if err := p.line(strings.TrimPrefix(lines.Text(), "\ufeff")); err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("line %d: %w", n, err)
	}
	if !p.open {
		return errors.New("there are no chunks or events")
	}
	return p.finish()
}

type goroutine struct {
	id      ids.Goroutine
	creator string
	request string
	serial  uint32
	labels  []metadata.Label
}

type stack struct{ frames []frame }

type parser struct {
	out    io.Writer
	open   bool
	ends   bool // the chunk's line gave its end
	chunk  format.Chunk
	tables metadata.Builder
	facts  map[format.Fact]bool // of the chunk

	locks      map[string]metadata.Lock
	goroutines map[string]goroutine
	stacks     map[string]*stack
	stack      *stack                       // to which frames are added
	streams    map[ids.Stream]format.Header // what each one's next chunk is by default
}

func (p *parser) line(line string) error {
	tokens, err := tokenize(line)
	if err != nil || len(tokens) == 0 {
		return err
	}
	keyword := tokens[0].key
	rest := tokens[1:]
	if keyword == "chunk" {
		return p.begin(rest)
	}
	if !p.open {
		_ = p.begin([]token{{key: "final"}}) // cannot fail
	}
	switch keyword {
	case "process":
		p.chunk.Process = format.Process{}
		return assign(processFields(&p.chunk.Process), rest)
	case "cache":
		return assign(cacheFields(&p.chunk.Cache), rest)
	}
	if len(rest) == 0 {
		return fmt.Errorf("%q is not a whole line", keyword)
	}
	name := rest[0].key
	rest = rest[1:]
	switch keyword {
	case "lock":
		l := p.newLock(name)
		if slices.ContainsFunc(rest, func(t token) bool { return t.key == "object" }) {
			l.Class = ""
		}
		err = assign(lockFields(&l), rest)
		p.locks[name] = l
	case "goroutine":
		err = p.declareGoroutine(name, rest)
	case "stack":
		p.stack = new(stack)
		p.stacks[name] = p.stack
		err = assign(nil, rest)
	case "frame":
		if p.stack == nil {
			return errors.New("a frame must follow a stack")
		}
		f := frame{function: name}
		err = assign(f.fields(), rest)
		p.stack.frames = append(p.stack.frames, f)
	case "class":
		p.chunk.Classes = append(p.chunk.Classes, name)
		err = assign(nil, rest)
	case "omission":
		o := format.Omission{What: format.Omitted(name)}
		err = assign(omissionFields(&o), rest)
		p.chunk.Omissions = append(p.chunk.Omissions, o)
	case "fact":
		err = p.fact(name, rest)
	default:
		err = p.event(keyword, name, rest)
	}
	return err
}

// fact adds a fact to the latest frame.
func (p *parser) fact(role string, tokens []token) error {
	i := slices.Index(roleNames, role)
	if i <= 0 {
		return fmt.Errorf("unknown kind of fact %q", role)
	}
	if p.stack == nil || len(p.stack.frames) == 0 {
		return errors.New("a fact must follow a frame")
	}
	claims := format.Claims{Role: format.Role(i)}
	err := assign(factFields(&claims), tokens)
	f := &p.stack.frames[len(p.stack.frames)-1]
	f.facts = append(f.facts, claims)
	return err
}

func assign(fields []field, tokens []token) error {
	for _, t := range tokens {
		i := slices.IndexFunc(fields, func(f field) bool { return f.name == t.key })
		if i < 0 {
			return fmt.Errorf("unknown field %q", t.key)
		}
		if err := fields[i].read(t.value); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) begin(tokens []token) error {
	if p.open {
		if err := p.finish(); err != nil {
			return err
		}
	}
	h := format.Header{Stream: cmp.Or(p.chunk.Stream, 1)}
	if err := assign(chunkFields(&h), tokens); err != nil {
		return err
	}
	stream := h.Stream
	h = p.streams[stream]
	h.Stream = stream
	_ = assign(chunkFields(&h), tokens) // again, over the stream's defaults
	p.open = true
	p.facts = map[format.Fact]bool{}
	p.chunk = format.Chunk{Header: h}
	p.ends = slices.ContainsFunc(tokens, func(t token) bool { return t.key == "end" })
	p.tables.Reset(&p.chunk.Tables)
	return nil
}

func (p *parser) finish() error {
	c := &p.chunk
	if !p.ends {
		c.End = c.Start
		if len(c.Events) > 0 {
			c.End = c.Events[len(c.Events)-1].Time
		}
	}
	next := format.Header{
		Index:   c.Index + 1,
		Before:  c.Before + uint64(len(c.Events)),
		Start:   c.End,
		Epoch:   c.Epoch,
		Causes:  c.Causes,
		Process: c.Process,
	}
	p.streams[c.Stream] = next

	// The decoder knows the limits, so it has the last word.
	var data []byte
	err := c.Validate()
	if err == nil {
		data = format.Append(nil, c)
		_, err = format.BodySize(data)
		if err == nil {
			err = format.Decode(data, new(format.Chunk))
		}
	}
	if err != nil {
		return fmt.Errorf("chunk %d: %w", c.Index, err)
	}
	_, err = p.out.Write(data)
	return err
}

func (p *parser) newLock(name string) metadata.Lock {
	class, _, _ := strings.Cut(name, "#")
	return metadata.Lock{Object: cmp.Or(p.locks[name].Object, ids.Object(len(p.locks)+1)), Class: class}
}

func (p *parser) declareGoroutine(name string, tokens []token) error {
	var g goroutine
	_ = number("id", &g.id).read(name) // a name that is a number is the default ID
	tokens = slices.DeleteFunc(tokens, func(t token) bool {
		key, isLabel := strings.CutPrefix(t.key, labelPrefix)
		if isLabel {
			g.labels = append(g.labels, metadata.Label{Key: key, Value: t.value})
		}
		return isLabel
	})
	err := assign([]field{
		number("id", &g.id), word("creator", &g.creator), word("request", &g.request), number("serial", &g.serial),
	}, tokens)
	p.goroutines[name] = g
	return err
}

func (p *parser) event(time, kind string, tokens []token) error {
	var e format.Event
	var named event
	i := slices.IndexFunc(format.Specs[:], func(s format.Spec) bool { return s.Name == kind })
	if err := number("time", &e.Time).read(time); err != nil {
		return fmt.Errorf("%q is neither a keyword nor a time", time)
	} else if i <= 0 {
		return fmt.Errorf("unknown kind of event %q", kind)
	} else if err := assign(named.fields(), tokens); err != nil {
		return err
	}
	spec := format.Specs[i]
	if !spec.Lock && named.lock != "" || !spec.Goroutine && named.goroutine != "" ||
		!spec.Stack && named.stack != "" || !spec.Text && named.text != "" || !spec.Holder && named.holder != "" ||
		!spec.Waker && named.waker != 0 {
		return fmt.Errorf("%s has a field that its kind does not carry", kind)
	}
	e.Kind = format.Kind(i)
	e.Span = named.span
	e.Value = named.value
	e.Waker = named.waker
	e.Stack = p.stackRef(named.stack)
	e.Holder = p.stackRef(named.holder)
	e.Text = p.tables.Text(named.text)
	for i, set := range named.flags {
		if set {
			e.Flags |= 1 << i
		}
	}
	if named.lock != "" {
		if _, declared := p.locks[named.lock]; !declared {
			l := p.newLock(named.lock)
			l.Full = p.chunk.All
			p.locks[named.lock] = l
		}
		e.Lock = p.tables.Lock(p.locks[named.lock])
	}
	if named.goroutine != "" {
		g, declared := p.goroutines[named.goroutine]
		if !declared && number("g", &g.id).read(named.goroutine) != nil {
			return fmt.Errorf("goroutine %q is neither declared nor a number", named.goroutine)
		}
		e.Goroutine = p.tables.Goroutine(metadata.Goroutine{
			ID:      g.id,
			Creator: p.stackRef(g.creator),
			Labels:  p.tables.Labels(g.labels),

			Request:       p.tables.Text(g.request),
			RequestSerial: g.serial,
		})
	}
	p.chunk.Events = append(p.chunk.Events, e)
	return nil
}

func (p *parser) stackRef(name string) metadata.StackRef {
	if name == "" {
		return 0
	}
	s := p.stacks[name]
	if s == nil {
		s = new(stack)
		for call := range strings.SplitSeq(name, ",") {
			function, digits, _ := strings.Cut(call, ":")
			line, _ := strconv.ParseUint(digits, 10, 32)
			pkg := metadata.PackageOf(function)
			s.frames = append(s.frames, frame{function: function, file: pkg + ".go", pkg: pkg, line: uint32(line)})
		}
	}
	frames := make([]metadata.Frame, len(s.frames))
	for i, f := range s.frames {
		pkg := p.tables.Package(metadata.Package{Path: f.pkg, Module: p.tables.Module(f.module)})
		frames[i] = metadata.Frame{
			Function: p.tables.Function(metadata.Function{Name: f.function, File: f.file, Package: pkg}),
			Line:     f.line,
		}
		for _, claims := range f.facts {
			if fact := (format.Fact{Frame: frames[i], Claims: claims}); !p.facts[fact] {
				p.facts[fact] = true
				p.chunk.Facts = append(p.chunk.Facts, fact)
			}
		}
	}
	return p.tables.Stack(frames)
}
