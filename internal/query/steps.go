package query

import "github.com/lcttrace/lcttrace/internal/blame"

// Steps divide a stretch of time equally.
type Steps struct {
	Start, Length int64 // of the whole
	Count         int
}

// At returns the step in which time lies, or the nearest.
func (s *Steps) At(time int64) int {
	step := int(float64(time-s.Start) / float64(s.Length) * float64(s.Count))
	return min(max(step, 0), s.Count-1)
}

// end returns when a step ends.
func (s *Steps) end(step int) int64 {
	return s.Start + int64(float64(s.Length)*float64(step+1)/float64(s.Count))
}

// addSteps gives each step the pieces of w that lie in it. s is the subject of w.
func (t *Tree) addSteps(s *Subject, w *blame.Wait) {
	steps := t.Measure.Steps
	add := func(share, step int, nanos int64) {
		s.Blame = w.Shares[share].Blame
		leaf := t.leaf(s)
		if leaf.Steps == nil {
			leaf.Steps = make([]int64, steps.Count)
		}
		leaf.Steps[step] += nanos
	}
	t.before = append(t.before[:0], make([]int64, len(w.Shares))...)
	last := steps.At(w.End)
	for step := steps.At(w.Start); step < last; step++ {
		t.until = w.Until(steps.end(step), t.until[:0])
		for i, nanos := range t.until {
			if nanos > t.before[i] {
				add(i, step, nanos-t.before[i])
				t.before[i] = nanos
			}
		}
	}
	for i, share := range w.Shares {
		add(i, last, share.Nanos-t.before[i])
	}
}
