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
func CurrentLabels() *Labels { return labelsAt(labelSlot()) }

// labelSlot returns what the calling goroutine has in the place for its labels.
//
//go:norace
func labelSlot() unsafe.Pointer {
	if !useLabels {
		return nil
	}
	return getLabels()
}

// No set of labels has more in it than this, or a longer string.
const (
	mostLabels   = 1 << 12
	longestLabel = 1 << 30
)

// labelsAt returns the labels at slot, or nil if that is something else. Libraries for
// goroutine-local storage keep their own data there, behind a word or three of zeros.
//
//go:norace
//go:nocheckptr
func labelsAt(slot unsafe.Pointer) *Labels {
	if slot == nil {
		return nil
	}
	// A slice is a pointer, a length and a capacity; a string is the first two.
	header := (*[3]uintptr)(slot)
	if !isAddress(header[0]) || header[1] > header[2] || header[2] > mostLabels {
		return nil
	}
	labels := (*Labels)(slot)
	for i := range labels.list {
		if !isString(&labels.list[i].Key) || !isString(&labels.list[i].Value) {
			return nil
		}
	}
	return labels
}

// isAddress is false for the first page, where no program has memory.
func isAddress(word uintptr) bool { return word >= 1<<12 }

//go:norace
//go:nocheckptr
func isString(s *string) bool {
	header := (*[2]uintptr)(unsafe.Pointer(s))
	return header[1] == 0 || isAddress(header[0]) && header[1] <= longestLabel
}

// List returns the labels, which the caller must not change or keep.
//
//go:norace
func (l *Labels) List() []Label { return l.list }

// PackLabels copies the labels at slot to words, as many as fit, and returns the number of words. It
// neither allocates nor needs a goroutine. Each string is a word for its length, and then its bytes.
//
//go:norace
func PackLabels(slot unsafe.Pointer, words []uintptr) (size int) {
	labels := labelsAt(slot)
	if labels == nil || !useLabels {
		return 0
	}
	for _, l := range labels.list {
		if size+packedSize(len(l.Key))+packedSize(len(l.Value)) <= len(words) {
			size += pack(words[size:], l.Key)
			size += pack(words[size:], l.Value)
		}
	}
	return size
}

//go:norace
func packedSize(length int) int {
	const word = int(unsafe.Sizeof(uintptr(0)))
	return 1 + (length+word-1)/word
}

//go:norace
func pack(words []uintptr, text string) (size int) {
	size = packedSize(len(text))
	words[size-1] = 0 // so that equal texts give equal words
	words[0] = uintptr(len(text))
	copy(Bytes(words[1:size]), text)
	return size
}

// UnpackLabels undoes [PackLabels]. The strings of the result are valid for as long as words is.
//
//go:norace
func UnpackLabels(words []uintptr) *Labels {
	next := func() string {
		bytes := Bytes(words[1:])[:words[0]]
		words = words[packedSize(len(bytes)):]
		return unsafe.String(unsafe.SliceData(bytes), len(bytes))
	}
	labels := new(Labels)
	for len(words) > 0 {
		labels.list = append(labels.list, Label{next(), next()})
	}
	return labels
}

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
