package input

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// Chunks of all sizes cross the batches whole and in order, with damage in its place.
func TestReadAhead(t *testing.T) {
	const damage = -1
	var data []byte
	var want, got []int
	for i := range 5 * batchChunks {
		if i == batchChunks-1 || i == 50 {
			data = append(data, "noise"...)
			want = append(want, damage)
		}
		events := i
		if i%37 == 36 {
			events = batchEvents
		}
		c := new(format.Chunk)
		c.Reset()
		c.End = int64(events)
		c.Goroutines = append(c.Goroutines, metadata.Goroutine{ID: ids.Goroutine(events + 1)})
		c.Events = slices.Repeat([]format.Event{{Kind: format.GoEnd, Goroutine: 1, Time: c.End}}, events)
		data = format.Append(data, c)
		want = append(want, events)
	}
	for r := range readAhead(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))) {
		c := &r.chunk
		n := len(r.chunk.Events)
		switch {
		case errors.Is(r.err, io.EOF):
		case r.err != nil:
			got = append(got, damage)
		case c.Goroutines[1].ID != ids.Goroutine(n+1) || slices.ContainsFunc(c.Events, func(e format.Event) bool {
			return e.Time != int64(n)
		}):
			t.Fatalf("the chunk of %d events has parts of another", n)
		default:
			got = append(got, n)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the chunks have\n%v events, want\n%v", got, want)
	}
}
