package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sample"
)

// The sampler is a thread like sysmon: it needs no P. A sample.Pace says when it ticks. At a tick the
// goroutines that are running get a signal. The others see later that the tick has moved on.
//
// It rests once nothing has run for a few samples. Every goroutine has missed one by then, so the first
// to run again logs a span, and that wakes the sampler.
var lcttraceSampler lcttraceSamplerState

type lcttraceSamplerState struct {
	_ [128]byte

	// Since the last tick. These are the flags of a sample.Demand.
	active, waits, thinning atomic.Bool

	quick   atomic.Bool
	stretch atomic.Int64

	thread   atomic.Uint64 // its ID, once it runs
	started  atomic.Uint32
	sleeping atomic.Uint32 // whoever clears it must wake the note
	note     note

	working atomic.Int64 // nanoseconds that Ps were seen to run the program's code
	wasted  atomic.Int64 // and to spin or to schedule

	_ [128]byte
}

// raise sets one of the sampler's flags.
func (s *lcttraceSamplerState) raise(flag *atomic.Bool) {
	if !flag.Load() {
		flag.Store(true)
		if s.sleeping.Load() == 1 && s.sleeping.CompareAndSwap(1, 0) {
			notewakeup(&s.note)
		}
	}
}

// lcttraceLower clears a flag, and reports whether it was set.
func lcttraceLower(flag *atomic.Bool) bool {
	raised := flag.Load()
	if raised {
		flag.Store(false)
	}
	return raised
}

// LcttraceWantTicks is rt.Ticker.Want.
func LcttraceWantTicks() { lcttraceSampler.raise(&lcttraceSampler.thinning) }

// LcttraceStretchTicks is rt.Ticker.Stretch.
func LcttraceStretchTicks(n int64) { lcttraceSampler.stretch.Store(n) }

// LcttraceSamplerThread returns the ID of the sampler's thread, or 0 if that has not begun.
func LcttraceSamplerThread() uint64 { return lcttraceSampler.thread.Load() }

// LcttraceProcTime is rt.ProcTime.
func LcttraceProcTime() (working, wasted int64) {
	return lcttraceSampler.working.Load(), lcttraceSampler.wasted.Load()
}

// LcttraceStartSampler makes the thread, unless there is one, and has it tick. If quick, it keeps its quickest pace.
func LcttraceStartSampler(quick bool) {
	s := &lcttraceSampler
	s.quick.Store(quick)
	s.raise(&s.active)
	if haveSysmon && s.started.CompareAndSwap(0, 1) {
		systemstack(func() { newm(lcttraceRunSampler, nil, -1) })
	}
}

// lcttraceIsTicking reports whether the sampler has yet to rest. Until then Go must not end a program whose
// goroutines are all asleep, since the writer may not have been told of their last moments.
func lcttraceIsTicking() bool {
	return lcttraceSampler.started.Load() != 0 && lcttraceSampler.sleeping.Load() == 0
}

// rest sleeps until a flag is raised.
func (s *lcttraceSamplerState) rest() {
	noteclear(&s.note)
	s.sleeping.Store(1)
	if raised := s.active.Load() || s.waits.Load() || s.thinning.Load(); raised && s.sleeping.CompareAndSwap(1, 0) {
		return
	}
	lock(&sched.lock)
	checkdead()
	unlock(&sched.lock)
	notesleep(&s.note)
}

// lcttraceRunSampler is the thread. It has no P, so it must not allocate or write a pointer.
func lcttraceRunSampler() {
	getg().m.lcttrace.isSampler = true

	lock(&sched.lock)
	sched.nmsys++
	unlock(&sched.lock)
	s := &lcttraceSampler
	s.thread.Store(getg().m.procid)
	var pace sample.Pace
	for {
		pace.Resume(nanotime())
		for !pace.IsAtRest() {
			usleep(uint32(pace.Next(uint64(cheaprand())<<32|uint64(cheaprand())) / 1000))
			if sched.npidle.Load() > 0 {
				for until := nanotime() + pace.Dither(cheaprand()); nanotime() < until; {
				}
			}
			s.tick(&pace)
		}
		s.rest()
	}
}

func (s *lcttraceSamplerState) tick(pace *sample.Pace) {
	d := sample.Demand{
		Active:   lcttraceLower(&s.active),
		Waits:    lcttraceLower(&s.waits),
		Thinning: lcttraceLower(&s.thinning),
		Quick:    s.quick.Load(),
		Stretch:  s.stretch.Load(),
	}
	if !LcttraceGate.Recording {
		pace.Tick(nanotime(), sample.Demand{})
		return
	}
	d.Brief = LcttraceStore.Log.TakeBrief()
	d.Full = LcttraceStore.Log.IsCrowded()
	t := pace.Tick(nanotime(), d)
	now := lcttraceNow()
	if t.Thin {
		lcttraceHooks.Tick(now, t.Thinning)
	}
	var row sample.Row
	if t.Sample > 0 {
		lcttraceCost.standsFor.Store(min(t.Sample, sample.LongestGap))
		row = LcttraceStore.Tick(now, sample.Time(float64(t.Sample)/LcttraceNanosPerUnit))
	}
	working, wasted := s.visitProcs(t.Sample > 0)
	if t.Contended {
		s.working.Add(t.Nanos * working)
		s.wasted.Add(t.Nanos * wasted)
	}
	if t.Sample > 0 {
		lcttraceAdd(&row)
	}
	LcttraceNews.Raise()
}

// visitProcs returns how many Ps run the program's code, and how many are busy
// with none. If asked to, it takes samples.
func (s *lcttraceSamplerState) visitProcs(takeSamples bool) (working, wasted int64) {
	if sched.gcwaiting.Load() { // whoever stops the world runs on, on a P that does not say so
		s.raise(&s.active)
	}
	lock(&allpLock)
	for _, pp := range allp {
		if pp == nil || pp.status != _Prunning {
			continue
		}
		mp := pp.m.ptr()
		if mp == nil {
			continue
		}
		gp := mp.curg
		if gp == nil || gp.lcttrace.wanted != 0 {
			wasted++
		} else if readgstatus(gp)&^_Gscan == _Grunning {
			working++
		}
		if gp == nil || gp.lcttrace.away && lcttraceIsInCall(mp, gp) || gp.lcttrace.own || gp.lcttrace.system {
			continue
		}
		s.raise(&s.active) // one that is away in a hook will not learn that it has missed a tick
		if takeSamples && !gp.lcttrace.away {
			lcttraceRequestSample(mp, gp)
		}
	}
	unlock(&allpLock)
	return working, wasted
}

// lcttraceRequestSample has the thread mp say where gp is, unless that is in a system call or in C.
func lcttraceRequestSample(mp *m, gp *g) {
	if !lcttraceMaySignal() {
		gp.lcttrace.unsampled = !lcttraceIsInCall(mp, gp)
		return
	}
	if mp.signalPending.Load() != 0 { // the thread is off its core, or has blocked the signal
		return
	}
	mp.lcttrace.sender.Store(lcttraceSending) // before the next line: see lcttrace_syscall.go
	if mp.curg == gp && !lcttraceIsInCall(mp, gp) {
		mp.lcttrace.signalled.Store(1)
		preemptM(mp)
	}
	mp.lcttrace.sender.Store(lcttraceSent)
}
