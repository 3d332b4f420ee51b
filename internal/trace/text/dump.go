package text

import (
	"bufio"
	"io"
	"strconv"

	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// Dump writes c in the text form.
func Dump(w io.Writer, c *format.Chunk) error {
	out := bufio.NewWriter(w)
	line := func(head string, fields []field) {
		out.WriteString(head)
		for _, f := range fields {
			if s := f.show(); s != "" {
				out.WriteByte(' ')
				out.WriteString(s)
			}
		}
		out.WriteByte('\n')
	}
	line("chunk", chunkFields(&c.Header))
	line("process", processFields(&c.Process))
	line("cache", cacheFields(&c.Cache))
	for _, class := range c.Classes {
		line("class "+quote(class), nil)
	}
	for _, o := range c.Omissions {
		line("omission "+quote(string(o.What)), omissionFields(&o))
	}
	facts := map[metadata.Frame][]format.Claims{}
	for _, f := range c.Facts {
		if f.Role > 0 && f.Role <= format.Uses {
			facts[f.Frame] = append(facts[f.Frame], f.Claims)
		}
	}
	for i, frames := range c.Stacks[1:] {
		line("stack "+name("s", i+1), nil)
		for _, f := range frames {
			fn := c.Functions[f.Function]
			pkg := c.Packages[fn.Package]
			line("\tframe "+quote(fn.Name),
				(&frame{fn.Name, fn.File, pkg.Path, f.Line, c.Modules[pkg.Module], nil}).fields())
			for _, claims := range facts[f] {
				line("\t\tfact "+roleNames[claims.Role], factFields(&claims))
			}
		}
	}
	for i, g := range c.Goroutines[1:] {
		creator := name("s", int(g.Creator))
		fields := []field{required("id", &g.ID), word("creator", &creator)}
		fields = append(fields, word("request", &c.Texts[g.Request]), number("serial", &g.RequestSerial))
		for _, l := range c.Labels[g.Labels] {
			fields = append(fields,
				field{show: func() string { return quote(labelPrefix+l.Key) + "=" + quote(l.Value) }})
		}
		line("goroutine "+name("g", i+1), fields)
	}
	for i, l := range c.Locks[1:] {
		line("lock "+name("l", i+1), lockFields(&l))
	}
	var named event
	fields := named.fields()
	for _, e := range c.Events {
		named = event{
			lock: name("l", int(e.Lock)), goroutine: name("g", int(e.Goroutine)), stack: name("s", int(e.Stack)),
			text: c.Texts[e.Text], span: e.Span, value: e.Value, holder: name("s", int(e.Holder)), waker: e.Waker,
		}
		for i := range named.flags {
			named.flags[i] = e.Flags&(1<<i) != 0
		}
		line(strconv.FormatInt(e.Time, 10)+" "+e.Kind.String(), fields)
	}
	return out.Flush()
}

func name(prefix string, ref int) string {
	if ref == 0 {
		return ""
	}
	return prefix + strconv.Itoa(ref)
}
