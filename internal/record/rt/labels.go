package rt

import (
	"context"
	"runtime/pprof"
	"unsafe"
)

// Labels is the runtime's immutable set of pprof labels. Its strings are the
// program's, and may be slices of much larger ones.
type Labels struct{ list []Label }

// A Label is one key and its value.
type Label struct{ Key, Value string }

// useLabels is set once, by Calibrate.
var useLabels bool

// CurrentLabels returns the calling goroutine's labels, or nil.
//
//go:norace
func CurrentLabels() *Labels {
	if !useLabels {
		return nil
	}
	return (*Labels)(getLabels())
}

// List returns the labels, which the caller must not change or keep.
//
//go:norace
func (l *Labels) List() []Label { return l.list }

// checkLabels has package pprof label a goroutine, and looks at the result. It
// follows a pointer only once the words beside it are as expected.
func checkLabels() bool {
	result := make(chan bool)
	go pprof.Do(context.Background(), pprof.Labels("b", "22", "aaa", "1111"), func(context.Context) {
		result <- hasLayout(getLabels(), []Label{{"aaa", "1111"}, {"b", "22"}})
	})
	return <-result
}

//go:nocheckptr
func hasLayout(set unsafe.Pointer, want []Label) bool {
	// A slice is a pointer, a length and a capacity; a string is the first two.
	header := (*[3]uintptr)(set)
	if header == nil || header[1] != uintptr(len(want)) || header[2] < header[1] {
		return false
	}
	for i := range want {
		got := &(*Labels)(set).list[i]
		if len(got.Key) != len(want[i].Key) || len(got.Value) != len(want[i].Value) || *got != want[i] {
			return false
		}
	}
	return true
}

// Own labels lcttrace's own goroutines.
var Own = &Labels{[]Label{{"lcttrace", "writer"}}}

// Go runs f on a goroutine that is labelled [Own].
func Go(f func()) {
	spawn(func() {
		if useLabels {
			setLabels(unsafe.Pointer(Own))
		}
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
