package sample

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

func newLog() *Log { return &Log{Pages: [pages]*Page{new(Page), new(Page), new(Page)}} }

func TestAPageHasEachStackOnceAndKeepsItForOneMoreTurn(t *testing.T) {
	l := newLog()
	stack := []uintptr{7, 8, 9}
	ref := l.Intern(stack)
	equal(t, "the same stack", l.Intern([]uintptr{7, 8, 9}), ref)
	equal(t, "a part of it", l.Intern(stack[:2]) == ref, false)
	for turn, want := range [][]uintptr{stack, stack, nil, nil} {
		batch := l.Turn(nil)
		equal(t, fmt.Sprint("the stack after turn ", turn), batch.Words(ref), want)
		l.Intern([]uintptr{1, 2, 3})
	}
}

func TestEveryRowIsReadOnceOrCounted(t *testing.T) {
	const threads, each = 4, pageRows / 2
	l := newLog()
	var adding sync.WaitGroup
	var left atomic.Int32
	left.Store(threads)
	for range threads {
		adding.Go(func() {
			for i := range each {
				l.Add(&Row{Goroutine: uint64(i), Stack: l.Intern([]uintptr{uintptr(i % 100)})}, false)
			}
			left.Add(-1)
		})
	}
	var read int64
	for isLast := false; !isLast; {
		isLast = left.Load() == 0
		batch := l.Turn(runtime.Gosched)
		read += int64(len(batch.Rows)) + batch.Lost
		for _, r := range batch.Rows {
			if words := batch.Words(r.Stack); words != nil && words[0] != uintptr(r.Goroutine%100) {
				t.Fatalf("row %d has the stack %v", r.Goroutine, words)
			}
		}
	}
	adding.Wait()
	equal(t, "rows", read, threads*each)
}

func TestTheWriterIsCalledLongBeforeAPageIsCrowded(t *testing.T) {
	l := newLog()
	for rows := 1; rows <= pageRows+5; rows++ {
		isFilling := l.Add(new(Row), rows%2 == 0)
		if isFilling != (rows >= usualRows) || l.IsCrowded() != (rows >= crowdedRows) {
			t.Fatalf("with %d rows it is filling: %t", rows, isFilling)
		}
	}
	equal(t, "brief spans", []int64{l.TakeBrief(), l.TakeBrief()}, []int64{(pageRows + 5) / 2, 0})
	equal(t, "lost", l.Turn(nil).Lost, 5)
	equal(t, "crowded after the turn", l.IsCrowded(), false)
}

func TestACrowdsSpansKeepTheirNumberAndTheirSum(t *testing.T) {
	l := newLog()
	for i := range Time(1000) {
		l.Fold(&Row{Kind: SpanRow, Begin: 0, End: 2 * i * foldUnit, Stack: 1, Doing: Select})
		l.Fold(&Row{Kind: SpanRow, Begin: 0, End: foldUnit, Stack: 1, Doing: Runnable})
	}
	got := map[Activity][]Time{}
	for _, r := range l.Turn(nil).Rows {
		got[r.Doing] = []Time{Time(r.Waits), (r.End - r.Begin) / foldUnit, r.End / foldUnit}
		equal(t, "folded", r.IsFolded, true)
	}
	equal(t, "count, mean and end", got, map[Activity][]Time{Select: {1000, 999, 1998}, Runnable: {1000, 1, 1}})
	for range pages {
		equal(t, "rows on a later page", len(l.Turn(nil).Rows), 0)
	}
}
