package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/term"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A Summary is "lcttrace summary": what a trace holds, not what it means.
type Summary struct {
	explain.Totals
	Bytes   int64     `json:"bytes"`
	Events  int64     `json:"events"`
	CPU     int64     `json:"cpu_ns,omitempty"`
	OwnCPU  int64     `json:"recorder_cpu_ns,omitempty"` // of that, by its own measure
	Streams []*Stream `json:"streams"`

	byID map[ids.Stream]*Stream
}

// A Stream is one recording.
type Stream struct {
	ID       string           `json:"id"`
	Process  string           `json:"process"`
	PID      uint64           `json:"pid"`
	Go       string           `json:"go"`
	Platform string           `json:"platform"`
	Recorder string           `json:"recorder"`
	Began    time.Time        `json:"began"`
	Chunks   int64            `json:"chunks"`
	Events   map[string]int64 `json:"events"` // by kind
	Cache    Cache            `json:"stack_cache"`
}

// Cache is the stack cache's figures at the last chunk.
type Cache struct {
	Hits      uint64 `json:"hits"`
	Misses    uint64 `json:"misses"`
	Overflows uint64 `json:"overflows"`
	Purged    uint64 `json:"purged"`
	Entries   uint64 `json:"entries"`
	Bytes     uint64 `json:"bytes"`
}

// NewSummary reads t, whose chunks each passes to its argument.
func NewSummary(t query.Source, each func(func(*format.Chunk) error) error, size int64) (*Summary, error) {
	totals, err := t.Analyze(query.Filter{})
	if err != nil {
		return nil, err
	}
	s := &Summary{Totals: explain.NewTotals(totals), Bytes: size, byID: map[ids.Stream]*Stream{}}
	s.CPU = totals.CPU
	s.OwnCPU = totals.OwnCPU
	return s, each(s.add)
}

func (s *Summary) add(c *format.Chunk) error {
	stream := s.byID[c.Stream]
	if stream == nil {
		p := c.Process
		stream = &Stream{
			ID: c.Stream.String(), Process: p.Name, PID: p.PID, Go: p.Go, Platform: p.Platform, Recorder: p.Recorder,
			Began: time.Unix(0, c.Epoch).UTC(), Events: map[string]int64{},
		}
		s.byID[c.Stream] = stream
		s.Streams = append(s.Streams, stream)
	}
	stream.Chunks++
	stream.Cache = Cache(c.Cache)
	s.Events += int64(len(c.Events))
	var counts [format.NumKinds]int64
	for i := range c.Events {
		counts[c.Events[i].Kind]++
	}
	for kind, n := range counts {
		if n > 0 {
			stream.Events[format.Kind(kind).String()] += n
		}
	}
	return nil
}

// Print lists each stream.
func (s *Summary) Print(p *term.Page) {
	p.Wrap(term.Bold, "", "%s in %s (%.1f bytes each), over %s; %s lost",
		spell.Plural(s.Events, "event"), spell.Bytes(s.Bytes),
		float64(s.Bytes)/float64(max(s.Events, 1)), spell.Duration(s.Duration), spell.Count(s.Lost))
	if s.OwnCPU > 0 {
		p.Wrap(term.Plain, "", "Recording took %s of CPU, which is %.1f%% of a core, and %.1f%% of the process's %s.",
			spell.Duration(s.OwnCPU), 100*float64(s.OwnCPU)/float64(max(s.Duration, 1)),
			100*float64(s.OwnCPU)/float64(max(s.CPU, s.OwnCPU)), spell.Duration(s.CPU))
	}
	for _, stream := range s.Streams {
		var kinds []string
		for kind := range format.NumKinds {
			if n := stream.Events[kind.String()]; n > 0 {
				kinds = append(kinds, fmt.Sprintf("%s %s", spell.Count(n), kind))
			}
		}
		c := stream.Cache
		p.Gap()
		p.Wrap(term.Bold, "stream    ", "%s: %s[%d], %s %s",
			stream.ID, stream.Process, stream.PID, stream.Go, stream.Platform)
		p.Wrap(term.Plain, "began     ", "%s", stream.Began.Format(time.RFC3339))
		p.Wrap(term.Plain, "recorder  ", "%s", stream.Recorder)
		p.Wrap(term.Plain, "chunks    ", "%s", spell.Count(stream.Chunks))
		p.Wrap(term.Plain, "events    ", "%s", strings.Join(kinds, ", "))
		p.Wrap(term.Plain, "stacks    ", "%s cached in %s; %s hits, %s misses, %s overflows, %s purged",
			spell.Count(c.Entries), spell.Bytes(int64(c.Bytes)), spell.Count(c.Hits),
			spell.Count(c.Misses), spell.Count(c.Overflows), spell.Count(c.Purged))
	}
	printCaveats(p, &s.Totals)
}
