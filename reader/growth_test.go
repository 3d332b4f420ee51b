package reader_test

import (
	"bytes"
	"encoding/binary"
	"runtime"
	"slices"
	"testing"

	"github.com/lcttrace/lcttrace/internal/trace/format"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
	"github.com/lcttrace/lcttrace/metadata"
	"github.com/lcttrace/lcttrace/reader"
)

// The chunks in this file are put together from docs/format.md alone.

const (
	headerTag, processTag, modulesTag, stacksTag, labelsTag = 1, 2, 4, 7, 8
	goroutinesTag, eventsTag, shapesTag                     = 9, 100, 101
)

func numbers(values ...uint64) (data []byte) {
	for _, v := range values {
		data = binary.AppendUvarint(data, v)
	}
	return data
}

func sized(content []byte) []byte { return append(numbers(uint64(len(content))), content...) }

func section(tag uint64, content ...[]byte) []byte {
	return append(numbers(tag), sized(slices.Concat(content...))...)
}

func table(tag uint64, entries ...[]byte) []byte {
	content := numbers(uint64(len(entries)))
	for _, entry := range entries {
		content = append(content, sized(entry)...)
	}
	return section(tag, content)
}

func sealed(version uint32, body ...[]byte) []byte {
	chunk := append([]byte(format.Magic), make([]byte, format.FrameSize-len(format.Magic))...)
	chunk = append(chunk, slices.Concat(body...)...)
	format.Seal(chunk, version)
	return chunk
}

// fromTheFuture has one of each thing that a later release may add.
func fromTheFuture() []byte {
	const goEnd, newKind, final, newFlag = 10, 77, 4, 1 << 20
	const goroutine, stack, span, newField = 2, 4, 16, 1 << 9
	return sealed(2,
		table(headerTag, numbers(1, 0, 0, 0, 100, 0, 0, final|newFlag)),
		table(goroutinesTag, numbers(7, 0, 0, 0, 0, 12345), numbers(8)), // a field more, and two fewer
		table(50, []byte("a new table"), nil),
		section(eventsTag, numbers(3), numbers(1, 10, 2, 999, 1<<63), numbers(2, 20, 1, 55, 3, 9), numbers(3, 30, 2)),
		table(shapesTag,
			numbers(newKind, 0, goroutine|span|newField),
			numbers(goEnd, newFlag, goroutine|stack|span|newField),
			numbers(goEnd, 0, goroutine)),
		table(200),
	)
}

func TestWhatALaterReleaseAddsIsSkippedAndCounted(t *testing.T) {
	c, err := reader.NewReader(bytes.NewReader(fromTheFuture())).Next()
	Check(t, err)
	Equal(t, "events", c.Events, []reader.Event{
		{Kind: reader.GoEnd, Time: 30, Goroutine: 1, Span: 3},
		{Kind: reader.GoEnd, Time: 60, Goroutine: 2},
	})
	Equal(t, "goroutines", c.Goroutines[1:], []metadata.Goroutine{{ID: 7}, {ID: 8}})
	Equal(t, "final", c.Final, true)
	Equal(t, "skipped", c.Skipped, format.Skipped{Events: 1, Fields: 3, Tables: 2})
	Equal(t, "skipped, in the totals", Trace(fromTheFuture()).Totals(t).Skipped, c.Skipped)
}

// Each of these claims far more than it has, under a good checksum.
func TestLimitsAreCheckedBeforeAllocating(t *testing.T) {
	const toStrings, toTables = 11, 25 // numbers in a header of version 1 before each
	old := func(zeros int, claims ...uint64) []byte {
		return sealed(1, make([]byte, zeros), numbers(claims...), make([]byte, 20))
	}
	var manySections []byte
	for tag := range uint64(1025) {
		manySections = append(manySections, table(1000+tag)...)
	}
	for _, c := range []struct {
		why  string
		data []byte
	}{
		{"process name: 4097 is over the limit", old(toStrings, format.MaxString+1)},
		{"modules: 1048577 is over the limit", old(toTables, format.MaxTable+1)},
		{"modules: 1048576 cannot fit", old(toTables, format.MaxTable)},
		{"frames: 1025 is over the limit", old(toTables+3, 1, format.MaxDepth+1)},
		{"labels: 257 is over the limit", old(toTables+4, 1, format.MaxLabels+1)},
		{"events: 1048577 is over the limit", old(toTables+8, format.MaxEvents+1)},

		{"process name: 4097 is over the limit", sealed(2, table(processTag, numbers(0, 0, 0, 4097)))},
		{"modules: 1048576 cannot fit", sealed(2, section(modulesTag, numbers(format.MaxTable)))},
		{"frames: 1025 is over the limit", sealed(2, table(stacksTag, numbers(format.MaxDepth+1)))},
		{"labels: 257 is over the limit", sealed(2, table(labelsTag, numbers(format.MaxLabels+1)))},
		{"events: 1048577 is over the limit", sealed(2, section(eventsTag, numbers(format.MaxEvents+1)))},
		{"shapes: 1048577 is over the limit", sealed(2, section(shapesTag, numbers(format.MaxTable+1)))},
		{"unknown table: 1048577 is over the limit", sealed(2, section(50, numbers(format.MaxTable+1)))},
		{"unknown table: 9 cannot fit", sealed(2, section(50, numbers(1, 9)))},
		{"sections: over the limit of 1024", sealed(2, manySections)},
		{"section 4 is out of order", sealed(2, table(modulesTag), table(modulesTag))},
		{"no such shape", sealed(2, section(eventsTag, numbers(1, 1, 0)))},

		{"ends inside a chunk", sealed(2, make([]byte, format.MaxChunkBytes))[:100]},
		{"over the limit of 33554432", sealed(2, make([]byte, format.MaxChunkBytes+1))[:100]},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := reader.NewReader(bytes.NewReader(c.data)).Next()
		runtime.ReadMemStats(&after)
		Fails(t, err, c.why)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<20 {
			t.Errorf("%s: allocated %d bytes first", c.why, allocated)
		}
	}
}
