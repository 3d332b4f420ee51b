package sample

import "sync/atomic"

// When a great crowd of goroutines wakes at once, the writer cannot keep up with a row for each. So once a page is
// crowded, further spans are only added up, by what they have in common.

// A fold is the sum of such spans.
type fold struct {
	key          atomic.Uint64 // a hash of what they have in common; 0 if there are none
	count, total atomic.Int64  // total is their length, in units of foldUnit
	first        Row
	end          Time // of the latest, or of one that has raced with it
}

// foldUnit keeps the sum of a million spans of a day from overflowing.
const foldUnit = 1 << 10

// IsCrowded reports whether spans are to be given to [Log.Fold], and whether a further tick would make that worse.
//
//go:norace
func (l *Log) IsCrowded() bool {
	p, _ := l.enter()
	isCrowded := p.rows.Load() >= crowdedRows || p.words.Load() > pageWords/2
	p.users.Add(-1)
	return isCrowded
}

// Fold adds the span r to those like it. It returns false if there are too many kinds.
//
//go:norace
func (l *Log) Fold(r *Row) bool {
	key := Mix(Mix(uint64(r.Stack)<<8+uint64(r.Doing))+uint64(r.Creator)) + Mix(uint64(r.Target)) | 1
	p, _ := l.enter()
	f := p.foldOf(key, r)
	if f != nil {
		f.count.Add(1)
		f.end = r.End
		f.total.Add(int64(r.End-r.Begin) / foldUnit)
	}
	p.users.Add(-1)
	return f != nil
}

//go:norace
func (p *Page) foldOf(key uint64, r *Row) *fold {
	const probes = 8
	for i := range uint64(probes) {
		f := &p.folds[(key>>1+i)%uint64(len(p.folds))]
		if f.key.Load() == 0 && f.key.CompareAndSwap(0, key) {
			f.first = *r
		}
		if f.key.Load() == key {
			return f
		}
	}
	return nil
}

// unfold adds a row for each fold. Nobody else must be using p.
//
//go:norace
func (p *Page) unfold() {
	for i := range p.folds {
		f := &p.folds[i]
		if f.key.Load() == 0 {
			continue
		}
		r := f.first
		count := f.count.Swap(0)
		r.End = f.end
		r.Begin = r.End - Time(f.total.Swap(0)/count*foldUnit)
		r.Waits = uint32(count)
		r.IsFolded = true
		r.Request = 0 // its goroutines may differ in these
		r.Labels = 0

		f.key.Store(0)
		if n := p.rows.Add(1); n <= pageRows {
			p.row[n-1] = r
		}
	}
}
