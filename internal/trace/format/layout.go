package format

import "github.com/lcttrace/lcttrace/metadata"

// A layout moves one table of a chunk through a codec, in either direction.
type layout func(*codec, *Chunk)

// layouts lists the tables. A table's tag is its place here, counted from 1, so
// a new one goes at the end. A new field goes at the end of its entry.
var layouts = []layout{
	headerTable,
	processTable,
	cacheTable,
	moduleTable,
	packageTable,
	functionTable,
	stackTable,
	labelTable,
	goroutineTable,
	lockTable,
	textTable,
	usageTable,
	factTable,
	classTable,
	cpuTable,
	omissionTable,
}

func headerTable(c *codec, k *Chunk) {
	c.single("header", func() {
		number(c, "stream", &k.Stream)
		number(c, "index", &k.Index)
		number(c, "events before", &k.Before)
		number(c, "start", &k.Start)
		number(c, "end", &k.End)
		number(c, "epoch", &k.Epoch)
		number(c, "minimum wait", &k.MinWait)
		c.flags("chunk flags", &k.All, &k.Marker, &k.Final, &k.Imported, &k.Rotated, &k.Causes, &k.HasFacts,
			&k.Paths, &k.Graph, &k.Sleeps)
	})
}

func processTable(c *codec, k *Chunk) {
	p := &k.Process
	c.single("process", func() {
		number(c, "process ID", &p.PID)
		number(c, "GOMAXPROCS", &p.Procs)
		number(c, "build time", &p.Built)
		c.text("process name", &p.Name)
		c.text("host", &p.Host)
		c.text("Go version", &p.Go)
		c.text("platform", &p.Platform)
		c.text("main package", &p.Main)
		c.text("revision", &p.Revision)
		c.text("build tags", &p.Tags)
		c.text("recorder", &p.Recorder)
		if !c.version1 {
			c.text("main module", &p.Module)
		}
	})
}

func cacheTable(c *codec, k *Chunk) {
	s := &k.Cache
	c.single("stack cache", func() {
		number(c, "cache hits", &s.Hits)
		number(c, "cache misses", &s.Misses)
		number(c, "cache overflows", &s.Overflows)
		number(c, "stacks purged", &s.Purged)
		number(c, "cache entries", &s.Entries)
		number(c, "cache bytes", &s.Bytes)
	})
}

func moduleTable(c *codec, k *Chunk) {
	table(c, "modules", &k.Modules, func(m *metadata.Module) {
		c.text("module path", &m.Path)
		c.text("module version", &m.Version)
	})
}

func packageTable(c *codec, k *Chunk) {
	table(c, "packages", &k.Packages, func(p *metadata.Package) {
		c.text("package path", &p.Path)
		number(c, "package module", &p.Module)
	})
}

func functionTable(c *codec, k *Chunk) {
	var previous metadata.Function
	table(c, "functions", &k.Functions, func(f *metadata.Function) {
		c.suffix("function name", previous.Name, &f.Name)
		c.suffix("function file", previous.File, &f.File)
		number(c, "function package", &f.Package)
		previous = *f
	})
}

func stackTable(c *codec, k *Chunk) {
	table(c, "stacks", &k.Stacks, func(frames *[]metadata.Frame) {
		list(c, "frames", frames, MaxDepth, func(f *metadata.Frame) {
			number(c, "frame function", &f.Function)
			number(c, "frame line", &f.Line)
		})
	})
}

func labelTable(c *codec, k *Chunk) {
	table(c, "label sets", &k.Labels, func(labels *[]metadata.Label) {
		list(c, "labels", labels, MaxLabels, func(l *metadata.Label) {
			c.text("label key", &l.Key)
			c.text("label value", &l.Value)
		})
	})
}

func goroutineTable(c *codec, k *Chunk) {
	table(c, "goroutines", &k.Goroutines, func(g *metadata.Goroutine) {
		number(c, "goroutine ID", &g.ID)
		number(c, "goroutine creator", &g.Creator)
		number(c, "goroutine labels", &g.Labels)
		if !c.version1 {
			number(c, "goroutine request", &g.Request)
			number(c, "request serial", &g.RequestSerial)
		}
	})
}

func lockTable(c *codec, k *Chunk) {
	table(c, "locks", &k.Locks, func(l *metadata.Lock) {
		number(c, "lock object", &l.Object)
		number(c, "lock monitor", &l.Monitor)
		c.text("lock class", &l.Class)
		c.flags("lock flags", &l.Full)
		if !c.version1 {
			c.text("lock function", &l.Function)
		}
	})
}

func textTable(c *codec, k *Chunk) {
	table(c, "texts", &k.Texts, func(s *string) { c.text("text", s) })
}

func usageTable(c *codec, k *Chunk) {
	u := &k.Usage
	c.single("usage", func() {
		number(c, "CPU time", &u.CPU)
		number(c, "lock overhead", &u.Overhead)
		number(c, "cores", &u.Cores)
	})
}

func factTable(c *codec, k *Chunk) {
	rows(c, "facts", &k.Facts, func(f *Fact) {
		number(c, "fact function", &f.Function)
		number(c, "fact line", &f.Line)
		number(c, "fact role", &f.Role)
		c.text("fact class", &f.Class)
		number(c, "fact's first line", &f.Since)
	})
}

func classTable(c *codec, k *Chunk) {
	rows(c, "classes", &k.Classes, func(class *string) { c.text("class", class) })
}

func cpuTable(c *codec, k *Chunk) {
	u := &k.Usage
	c.single("CPU waits", func() {
		c.flags("CPU flags", &u.HasWaits)
		number(c, "run queue time", &u.RunQueue)
		number(c, "throttled time", &u.Throttled)
		number(c, "CPU quota", &u.Quota)
		number(c, "recorder's time", &u.Own)
	})
}

func omissionTable(c *codec, k *Chunk) {
	rows(c, "omissions", &k.Omissions, func(o *Omission) {
		c.text("what is omitted", (*string)(&o.What))
		c.text("omitted package", &o.Package)
		c.text("reason for the omission", &o.Reason)
	})
}
