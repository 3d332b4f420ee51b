package export

import "slices"

type interval struct{ start, end int64 }

// A track's slices must nest. They come in order of their ends, so one fits if
// it begins in none of the outermost before it.
type track struct {
	pid, tid int
	outer    []placed
}

// A placed slice is drawn a nanosecond or so from where it is. Viewers add its
// start and length as floats, so slices that met exactly could overlap by rounding.
type placed struct {
	interval
	drawnEnd int64
}

// before returns how many of the outermost slices begin before s. The rest would
// nest in it.
func (t *track) before(s interval) int {
	n := len(t.outer)
	for n > 0 && t.outer[n-1].start >= s.start {
		n--
	}
	return n
}

func (t *track) fits(s interval) bool {
	n := t.before(s)
	return t.outer[len(t.outer)-1].end <= s.end && (n == 0 || t.outer[n-1].end <= s.start)
}

// add adds a slice that fits, and returns where to draw it.
func (t *track) add(s interval) (drawn interval) {
	n := t.before(s)
	drawn = s
	if n > 0 {
		drawn.start = max(s.start, t.outer[n-1].drawnEnd+1)
	}
	drawn.end = max(s.end, drawn.start)
	if n < len(t.outer) {
		drawn.end = max(drawn.end, t.outer[len(t.outer)-1].drawnEnd+1)
	}
	t.outer = append(t.outer[:n], placed{s, drawn.end})
	if len(t.outer) > maxOuter {
		t.outer[maxOuter/2].start = t.outer[0].start // the older half become one
		t.outer = slices.Delete(t.outer, 0, maxOuter/2)
	}
	return drawn
}
