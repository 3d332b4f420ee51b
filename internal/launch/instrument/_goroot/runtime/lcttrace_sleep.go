package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sample"
)

// A lcttraceSleep is a goroutine's current sleep, unless start is 0.
type lcttraceSleep struct {
	start, woken int64
	waker        uint64
	depth        int
	stack        [32]uintptr // the waker's
}

// lcttraceMinSleep is the shortest sleep that is recorded, in nanoseconds.
const lcttraceMinSleep = 100_000

var lcttraceSleeps atomic.Bool

// LcttraceWatchSleeps is rt.WatchSleeps.
func LcttraceWatchSleeps(on bool) { lcttraceSleeps.Store(on) }

// LcttraceBeginSleep comes before a sleep, perhaps with a channel locked.
//
//go:nosplit
func LcttraceBeginSleep() {
	if lcttraceSleeps.Load() {
		lcttraceTimeSleep()
	}
}

//go:nosplit
func lcttraceTimeSleep() {
	s := &getg().lcttrace
	if s.muted || s.depth > 0 {
		return
	}
	if s.sleep == nil {
		s.sleep = new(lcttraceSleep)
	}
	s.sleep.start = nanotime()
	s.sleep.woken = 0
	s.sleep.waker = 0
}

// wake notes who is ending the sleep.
//
//go:nosplit
func (z *lcttraceSleep) wake() {
	z.woken = nanotime()
	if waker := getg(); waker == waker.m.curg && z.woken-z.start >= lcttraceMinSleep {
		z.waker = waker.goid
		z.depth = callers(2, z.stack[:])
	}
}

// LcttraceEndSleep comes after a sleep, with nothing locked.
//
//go:nosplit
func LcttraceEndSleep(kind sample.Activity) {
	if getg().lcttrace.sleep != nil {
		lcttraceRecordSleep(kind)
	}
}

//go:nosplit
func lcttraceRecordSleep(kind sample.Activity) {
	gp := getg()
	z := gp.lcttrace.sleep
	if z.start == 0 {
		return
	}
	now := nanotime()
	total := now - z.start
	z.start = 0
	var runnable int64
	if z.woken != 0 {
		runnable = now - z.woken
	}
	if total >= lcttraceMinSleep && !isSystemGoroutine(gp, false) && lcttraceTryEnter() {
		lcttraceHooks.Slept(kind, total, runnable, z.waker, z.stack[:z.depth])
		LcttraceLeave()
	}
}

// The edited files of this package do not import package sample.
const (
	lcttraceChanSend    = sample.ChanSend
	lcttraceChanReceive = sample.ChanReceive
	lcttraceSelect      = sample.Select
)
