package rt

import "unsafe"

// A goroutine has no room for a request, and only its pprof labels are inherited. So a
// request poses as a set of labels: the same ones, with a mark beyond the end of their list.
// In a patched GOROOT another file takes this one's place.

type carrier struct {
	labels   Labels // first, so that its address is the request's
	previous *Labels
}

const carrierMark = "lcttrace request"

//go:norace
//go:nocheckptr
func carried() *Request {
	l := CurrentLabels()
	if l == nil || len(l.list) == cap(l.list) {
		return nil
	}
	mark := l.list[:len(l.list)+1][len(l.list)].Key
	if unsafe.StringData(mark) != unsafe.StringData(carrierMark) {
		return nil
	}
	return (*Request)(unsafe.Pointer(l))
}

// Carry makes r the caller's request, unless a library has taken the place of its labels.
// The race detector must be allowed to see it, as it
// sees any change of labels.
//
//go:norace
func (r *Request) Carry() {
	r.previous = CurrentLabels()
	if taken := r.previous == nil && labelSlot() != nil; taken || !useLabels {
		return
	}
	var labels []Label
	if r.previous != nil {
		labels = r.previous.list
	}
	list := make([]Label, len(labels)+1)
	for i := range labels { //nolint:staticcheck // The race detector would see copy.
		list[i] = labels[i]
	}
	list[len(labels)].Key = carrierMark
	r.labels.list = list[:len(labels)]
	if old := carried(); old != nil && old != r.Parent { // or a chain of them would stay alive
		r.previous = old.previous
	}
	setLabels(unsafe.Pointer(r))
}

// Drop undoes Carry, if r is still the caller's request.
//
//go:norace
func (r *Request) Drop() {
	if carried() == r {
		setLabels(unsafe.Pointer(r.previous))
	}
}
