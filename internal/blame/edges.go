package blame

import "slices"

// The edges of a hold are often nearer to a tick outside it than to one of its own. If its own samples stood for them,
// the middle would count for too much. So they borrow from the latest hold that had a sample at that edge.
type edges struct{ head, tail *Caller }

// mend returns the activities of a hold, with those that its edges borrow. It keeps what the hold can lend.
func (e *edges) mend(own []activity, from, to int64) []activity {
	switch {
	case len(own) > 0:
		return e.mendHead(e.mendTail(own))
	case e.head == nil || e.tail == nil:
		return nil
	default:
		middle := (from + to) / 2
		return []activity{{start: from, end: middle, cause: e.head}, {start: middle, end: to, cause: e.tail}}
	}
}

func (e *edges) mendHead(own []activity) []activity {
	first := &own[0]
	if first.head < 0 {
		e.head = first.cause
	}
	if first.head <= 0 || e.head == nil {
		return own
	}
	head := activity{start: first.start, end: min(first.start+first.head, first.end), cause: e.head}
	first.start = head.end
	return slices.Insert(own, 0, head)
}

func (e *edges) mendTail(own []activity) []activity {
	last := &own[len(own)-1]
	if last.tail < 0 {
		e.tail = last.cause
	}
	if last.tail <= 0 || e.tail == nil {
		return own
	}
	tail := activity{start: max(last.end-last.tail, last.start), end: last.end, cause: e.tail}
	last.end = tail.start
	return append(own, tail)
}
