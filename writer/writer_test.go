package writer

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/reader"
	"github.com/lcttrace/lcttrace/stackcache"
)

// chunksOf returns the chunks that write puts in a stream that flushes only when told.
func chunksOf(t *testing.T, write func(*Writer)) (chunks []*format.Chunk) {
	var out bytes.Buffer
	w := New(Config{Interval: time.Hour, Stacks: stackcache.New(0)})
	w.Attach(&out)
	write(w)
	if w.Close() != nil {
		t.Fatal("closing failed")
	}
	for r := reader.NewReader(&out); ; {
		c, err := r.Next()
		if errors.Is(err, io.EOF) {
			return chunks
		} else if err != nil {
			t.Fatal(err)
		}
		chunks = append(chunks, new(format.Chunk))
		_ = format.Decode(format.Append(nil, c), chunks[len(chunks)-1])
	}
}

func releaseEntry() *buffer.Entry {
	return &buffer.Entry{Kind: format.Release, Time: rt.Now(), Object: 1, Goroutine: 1}
}

// put does as the recorder would.
func put(w *Writer, e *buffer.Entry) {
	rt.Hide()
	defer rt.Show()
	w.buffers.Put(e)
}

func TestEveryEntryIsWrittenOrCounted(t *testing.T) {
	const n = 100_000
	var written, lost int64
	for _, c := range chunksOf(t, func(w *Writer) {
		w.mu.Lock() // as a flush would that never ends
		for range n {
			put(w, releaseEntry())
		}
		w.mu.Unlock()
		w.Flush()
		put(w, releaseEntry())
	}) {
		for _, e := range c.Events {
			switch e.Kind {
			case format.Release:
				written++
			case format.Lost:
				lost += e.Value
			}
		}
	}
	if lost == 0 || written+lost != n+1 {
		t.Errorf("%d written and %d lost, of %d", written, lost, n+1)
	}
}

func TestEachChunkRepeatsAnOpenWait(t *testing.T) {
	var spans []int64
	for _, c := range chunksOf(t, func(w *Writer) {
		wait := &buffer.Slot{Entry: *releaseEntry()}
		wait.Entry.Kind = format.Contend
		w.buffers.Open(wait)
		w.Flush()
		w.Flush()
		wait.Close()
	}) {
		for _, e := range c.Events {
			if e.Kind == format.Contend {
				spans = append(spans, e.Span)
			}
		}
	}
	if len(spans) != 2 || spans[0] != 0 || spans[1] == 0 {
		t.Errorf("the contends have spans %v", spans)
	}
}

// Entries come in the order of the buffers, which is not that of a goroutine that moves.
func TestThinnedEventsKeepTheirOrderWhateverThatOfTheEntries(t *testing.T) {
	var got []format.Kind
	var releasers []ids.Goroutine
	for _, c := range chunksOf(t, func(w *Writer) {
		before := rt.Now()
		w.Flush()
		now := rt.Now()
		for _, e := range []buffer.Entry{
			{Kind: format.Contend, Goroutine: 1, Time: now + 1, End: now + 2},
			{Kind: format.Contend, Goroutine: 1, Time: now, End: now + 1, Marks: buffer.NotFirst},
			{Kind: format.Release, Goroutine: 3, Time: before + 1},
			{Kind: format.Release, Goroutine: 2, Time: before},
		} {
			e.Object = 1
			e.Flags = format.Thinned
			put(w, &e)
		}
	}) {
		for _, e := range c.Events {
			switch e.Kind {
			case format.Release:
				releasers = append(releasers, c.Goroutines[e.Goroutine].ID)
			case format.Contend, format.Enter:
				got = append(got, e.Kind)
			}
		}
	}
	if !slices.Equal(releasers, []ids.Goroutine{2, 3}) {
		t.Errorf("the releases that missed their chunk are by %v", releasers)
	}
	if !slices.Equal(got, []format.Kind{format.Contend, format.Enter, format.Contend, format.Enter}) {
		t.Errorf("two waits of one goroutine are %v", got)
	}
}

func TestOverheadIsWhatTheWorkLeavesOfTheCPUTime(t *testing.T) {
	for now, want := range map[spent]int64{
		{cpu: 200, working: 120, wasted: 70}: 70,
		{cpu: 110, working: 90, wasted: 70}:  20, // a P was napping
		{cpu: 80, working: 90, wasted: 70}:   0,  // other processes had the cores
	} {
		if got := new(spent).advance(now).Overhead; got != want {
			t.Errorf("%+v gives an overhead of %d, want %d", now, got, want)
		}
	}
}

func TestAnOverflowedStackShows(t *testing.T) {
	c := chunksOf(t, func(w *Writer) {
		overflow, _ := w.config.Stacks.GetOrAdd([]uintptr{1}, 0)
		e := releaseEntry()
		e.Stack = buffer.StackID(overflow.ID())
		put(w, e)
	})[1]
	if len(c.Functions) != 2 || c.Functions[1].Name != format.Overflow {
		t.Errorf("got %v", c.Functions)
	}
}

func TestTwoWritersDoNotShareAFile(t *testing.T) {
	dir := t.TempDir()
	for range 2 {
		w := New(Config{})
		defer w.Close()
		if _, err := w.AttachFile(File{Path: filepath.Join(dir, "app.lct")}); err != nil {
			t.Fatal(err)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 2 {
		t.Errorf("got %v", entries)
	}
}

func TestTheRoomForABurstIsGivenBack(t *testing.T) {
	const burst = 5000 // too few to wake the flusher
	events := 0
	for _, c := range chunksOf(t, func(w *Writer) {
		for range burst {
			put(w, releaseEntry())
		}
		w.Flush()
		put(w, releaseEntry())
		w.mu.Lock()
		defer w.mu.Unlock()
		f := &w.flusher
		f.purged -= int64(2 * purgeEvery)
		w.flush(asked)
		if room := cap(f.entries) + cap(f.builder.chunk.Events); room > burst/10 {
			t.Errorf("there is still room for %d entries and events", room)
		}
	}) {
		for _, e := range c.Events {
			if e.Kind == format.Release {
				events++
			}
		}
	}
	if events != burst+1 {
		t.Errorf("%d releases were written, want %d", events, burst+1)
	}
}
