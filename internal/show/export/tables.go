// Package export writes an analysis in the formats of other viewers.
package export

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
)

// CSV writes one record for each leaf of t.
func CSV(w io.Writer, t *query.Tree) error {
	var header []string
	for _, a := range t.Aspects {
		header = append(header, a.Name)
	}
	records := [][]string{append(header, "wait_ns", "waits", "max_ns")}
	for _, leaf := range t.Root.Leaves() {
		var record []string
		for _, key := range t.Keys(leaf) {
			// A spreadsheet would run a cell that begins like a formula.
			key = spell.Clean(key)
			if strings.IndexAny(strings.TrimSpace(key), "=+-@") == 0 {
				key = "'" + key
			}
			record = append(record, key)
		}
		for _, n := range []int64{leaf.Nanos, query.Round(leaf.Waits), leaf.Max} {
			record = append(record, strconv.FormatInt(n, 10))
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// Folded writes a line of frames and nanoseconds for each leaf of t, as flame
// graph tools read it. An aspect that is a stack gives all its frames.
func Folded(w io.Writer, t *query.Tree) error {
	lines := map[string]int64{}
	for _, leaf := range t.Root.Leaves() {
		var frames []string
		for i, key := range leaf.Keys() {
			if a := t.Aspects[i]; a.Form == query.Stack && leaf.Example != nil {
				for _, site := range slices.Backward(a.Caller(leaf.Example).Calls()) {
					frames = append(frames, site.Function)
				}
			} else {
				frames = append(frames, key)
			}
		}
		for i, f := range frames {
			frames[i] = strings.ReplaceAll(spell.Clean(f), ";", `\x3b`)
		}
		lines[strings.Join(frames, ";")] += leaf.Nanos
	}
	out := bufio.NewWriter(w)
	for _, line := range slices.Sorted(maps.Keys(lines)) {
		fmt.Fprintf(out, "%s %d\n", line, lines[line])
	}
	return out.Flush()
}
