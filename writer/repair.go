package writer

import (
	"slices"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// Unlock frees a Mutex before it knows that anyone waits, so the release is timed
// after the fact, and a goroutine that was spinning can enter first. Timing it before
// would cost every Unlock. So the order is repaired here: such a release moves back to
// the enter that it let in. The events of a thinned lock need no repair, since those
// that could be out of order have one time, and their ranks decide.

// A succession follows the exclusive holders of one lock.
type succession struct {
	holder ids.Goroutine // of the last enter, if its release has not come
	free   bool          // the last event was a release
	gaps   []gap         // oldest first
}

// A gap is an enter that came without the release before it.
type gap struct {
	key    uint64        // of the enter's step
	holder ids.Goroutine // whose release it lacks; 0 if that is not known
}

// maxGaps is more releases of one lock than can be late at once on a few Ps.
const maxGaps = 8

// repair puts the late releases among steps, which are sorted, in their places.
func repair(steps []step, entries []buffer.Entry, lateness sample.Time) {
	locks := map[ids.Object]*succession{}
	var latest ids.Object
	var lock *succession
	for i, s := range steps {
		if s.source != fromEntry && s.source != fromEnd {
			continue
		}
		e := &entries[s.index]
		enters := s.source == fromEnd || e.Kind == format.Enter
		if !enters && e.Kind != format.Release || e.Flags&(format.Read|format.Thinned) != 0 {
			continue
		}
		if lock == nil || e.Object != latest {
			if locks[e.Object] == nil {
				locks[e.Object] = new(succession)
			}
			latest = e.Object
			lock = locks[latest]
		}
		if enters {
			lock.enter(e, s.key)
		} else if key, late := lock.release(e, s.key, lateness); late {
			moveBack(steps[:i+1], key&^(1<<rankBits-1)|uint64(release))
		}
	}
}

func (l *succession) enter(e *buffer.Entry, key uint64) {
	if len(l.gaps) > 0 { // a goroutine records its release before it enters again
		l.gaps = slices.DeleteFunc(l.gaps, func(g gap) bool { return g.holder == e.Goroutine })
	}
	if !l.free && e.Marks&buffer.AwaitsRelease != 0 && l.holder != e.Goroutine {
		l.gaps = append(l.gaps[max(0, len(l.gaps)+1-maxGaps):], gap{key, l.holder})
	}
	l.holder = e.Goroutine
	l.free = false
}

// release returns the key of the enter that e should have come before, if it is late.
func (l *succession) release(e *buffer.Entry, key uint64, lateness sample.Time) (before uint64, late bool) {
	if e.Goroutine != l.holder && e.Marks&buffer.AfterTheFact != 0 {
		if i := l.gapOf(e, key, lateness); i >= 0 {
			before = l.gaps[i].key
			l.gaps = slices.Delete(l.gaps, i, i+1)
			return before, true
		}
	}
	l.holder = 0
	l.free = true
	return 0, false
}

// gapOf returns the index of the gap that the release e fills, or -1.
func (l *succession) gapOf(e *buffer.Entry, key uint64, lateness sample.Time) int {
	found := -1
	for i, g := range l.gaps {
		recent := sample.Time((key-g.key)>>rankBits) < lateness
		// Only in mode all is the last goroutine that was seen to enter sure to be the holder.
		if g.holder == e.Goroutine && (recent || e.Marks&buffer.Full != 0) {
			return i
		}
		if recent {
			found = i
		}
	}
	return found
}

// moveBack gives the last step an earlier key, and moves it to its place.
func moveBack(steps []step, key uint64) {
	i := len(steps) - 1
	moved := steps[i]
	moved.key = key
	for ; i > 0 && steps[i-1].key > key; i-- {
		steps[i] = steps[i-1]
	}
	steps[i] = moved
}
