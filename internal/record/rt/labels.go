package rt

import "unsafe"

// Labels is the runtime's immutable set of pprof labels. Its layout cannot be
// checked without linking runtime/pprof into every program, so a test checks it
// for each Go version that link.go admits.
type Labels struct{ list []struct{ key, value string } }

// CurrentLabels returns the calling goroutine's labels, or nil.
func CurrentLabels() *Labels { return (*Labels)(getLabels()) }

// Pairs returns copies of the keys and values, alternating.
//
//go:norace
func (l *Labels) Pairs() []string {
	var pairs []string
	for i := range l.list {
		pairs = append(pairs, Clone(l.list[i].key), Clone(l.list[i].value))
	}
	return pairs
}

// Own labels lcttrace's own goroutines.
var Own = &Labels{list: []struct{ key, value string }{{"lcttrace", "writer"}}}

// Go runs f on a goroutine that is labelled [Own].
func Go(f func()) {
	spawn(func() {
		setLabels(unsafe.Pointer(Own))
		f()
	})
}

// Clone copies s where the race detector does not look, so that another
// goroutine can use the copy without being ordered after the caller.
//
//go:norace
func Clone(s string) string {
	b := make([]byte, len(s))
	for i := range b {
		b[i] = s[i]
	}
	return unsafe.String(unsafe.SliceData(b), len(b))
}
