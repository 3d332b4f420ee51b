package query

import "slices"

// A Cover measures the time that any of a series of intervals covers. They should
// come in order of their ends. The zero Cover is empty.
type Cover struct{ runs []run }

// A run is a stretch of which some part is covered: all, until it is pooled.
type run struct{ start, end, covered int64 }

// maxRuns bounds memory. Beyond it the older runs are pooled in pairs, and an
// interval that begins inside a pool takes it to be evenly covered.
const maxRuns = 1024

// extend covers [start, end) if r is covered whole and has start, as on a busy lock.
func (r *run) extend(start, end int64) bool {
	if r.covered != r.end-r.start || start < r.start || start > r.end {
		return false
	}
	r.end = max(r.end, end)
	r.covered = r.end - r.start
	return true
}

// Add covers [start, end).
func (c *Cover) Add(start, end int64) {
	if start >= end {
		return
	}
	i := len(c.runs)
	if i > 0 && c.runs[i-1].extend(start, end) {
		return
	}
	for i > 0 && c.runs[i-1].start > end { // another process's, which came first
		i--
	}
	j := i
	merged := run{start, end, end - start}
	for ; i > 0 && c.runs[i-1].end >= start; i-- {
		r := c.runs[i-1]
		outside := r.end - r.start - (min(r.end, end) - max(r.start, start))
		merged.covered += int64(float64(r.covered) / float64(r.end-r.start) * float64(outside))
		merged.start = min(merged.start, r.start)
		merged.end = max(merged.end, r.end)
	}
	c.runs = slices.Replace(c.runs, i, j, merged)
	if len(c.runs) > maxRuns {
		for k := range maxRuns / 4 {
			a := c.runs[2*k]
			b := c.runs[2*k+1]
			c.runs[k] = run{a.start, b.end, a.covered + b.covered}
		}
		c.runs = slices.Delete(c.runs, maxRuns/4, maxRuns/2)
	}
}

// Nanos returns the time covered.
func (c *Cover) Nanos() (total int64) {
	for _, r := range c.runs {
		total += r.covered
	}
	return total
}
