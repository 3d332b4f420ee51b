package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sample"
)

// The sampler is a thread like sysmon: it needs no P, and does not keep Go from seeing
// that all goroutines are asleep. A sample.Pace says when it ticks. At a tick the goroutines
// that are running get a signal. The others see later that the tick has moved on.

var lcttraceSampler lcttraceSamplerState

type lcttraceSamplerState struct {
	_ [128]byte

	// Since the last tick. These are the flags of a sample.Demand.
	news, arrivals, thinning atomic.Bool

	ticked   atomic.Int64 // the latest tick, in nanoseconds; 0 unless another is coming soon
	stretch  atomic.Int64
	thread   atomic.Uint64 // its ID, once it runs
	started  atomic.Uint32
	sleeping atomic.Uint32 // whoever clears it must wake the note
	note     note
	working  atomic.Int64 // nanoseconds that Ps were seen to run the program's code
	wasted   atomic.Int64 // and to spin or to schedule

	waiters  lcttraceCounter // that are parked for a lock or a pool
	requests lcttraceCounter // that are running
}

// A lcttraceCounter is spread over cache lines. Only the sum means anything.
type lcttraceCounter [16]struct {
	_ [128 - 4]byte
	atomic.Int32
}

func (c *lcttraceCounter) add(n int32) { c[uint64(getg().m.id)%uint64(len(c))].Add(n) }

func (c *lcttraceCounter) isPositive() bool {
	var sum int32
	for i := range c {
		sum += c[i].Load()
	}
	return sum > 0 && LcttraceGate.Recording
}

// raise sets one of the sampler's flags.
func (s *lcttraceSamplerState) raise(flag *atomic.Bool) {
	if !flag.Load() {
		flag.Store(true)
		s.wake()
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

// LcttraceAddRequests counts requests that begin, or with a negative n those that end.
func LcttraceAddRequests(n int32) {
	lcttraceSampler.requests.add(n)
	if n > 0 {
		lcttraceSampler.raise(&lcttraceSampler.arrivals)
	}
}

// LcttraceProcTime is rt.ProcTime.
func LcttraceProcTime() (working, wasted int64) {
	return lcttraceSampler.working.Load(), lcttraceSampler.wasted.Load()
}

// roughTime is nanotime, up to a tick early. While there are ticks it costs no reading of the clock.
func (s *lcttraceSamplerState) roughTime() int64 {
	if ticked := s.ticked.Load(); ticked != 0 {
		return ticked
	}
	return nanotime()
}

func (s *lcttraceSamplerState) wake() {
	if s.sleeping.Load() == 1 && s.sleeping.CompareAndSwap(1, 0) {
		notewakeup(&s.note)
	}
	s.start()
}

// start makes the thread, unless there is one.
func (s *lcttraceSamplerState) start() {
	if haveSysmon && s.started.Load() == 0 && s.started.CompareAndSwap(0, 1) {
		systemstack(func() { newm(lcttraceRunSampler, nil, -1) })
	}
}

// awaitDemand sleeps until a flag is raised, or for so many nanoseconds unless that is
// negative. It reports whether one was.
func (s *lcttraceSamplerState) awaitDemand(nanos int64) bool {
	s.ticked.Store(0)
	noteclear(&s.note)
	s.sleeping.Store(1)
	raised := s.news.Load() || s.arrivals.Load() || s.thinning.Load()
	if !raised && notetsleep(&s.note, nanos) {
		return true
	}
	if !s.sleeping.CompareAndSwap(1, 0) {
		notesleep(&s.note) // a wake-up is on its way
		return true
	}
	return raised
}

// lcttraceRunSampler is the thread. It has no P, so it must not allocate or write a pointer.
func lcttraceRunSampler() {
	lock(&sched.lock)
	sched.nmsys++
	checkdead()
	unlock(&sched.lock)

	s := &lcttraceSampler
	s.thread.Store(getg().m.procid)
	var pace sample.Pace
	for {
		pace.Resume(nanotime())
		LcttraceStore.Resume(lcttraceNow())
		for s.awaitTick(&pace) {
			s.tick(&pace)
		}
	}
}

// awaitTick sleeps for a gap. It returns false if a new run of ticks is to begin instead.
func (s *lcttraceSamplerState) awaitTick(pace *sample.Pace) bool {
	if pace.IsAtRest() {
		s.awaitDemand(-1)
		return false
	}
	gap := pace.Next(uint64(cheaprand())<<32 | uint64(cheaprand()))
	if gap.Long {
		return !s.awaitDemand(gap.Nanos)
	}
	usleep(uint32(gap.Nanos / 1000))
	return true
}

func (s *lcttraceSamplerState) tick(pace *sample.Pace) {
	now := lcttraceNow()
	queues := LcttraceStore.TickQueues(now)
	s.ticked.Store(nanotime())
	t := pace.Tick(s.ticked.Load(), sample.Demand{
		Waiters:  s.waiters.isPositive(),
		News:     lcttraceLower(&s.news) || queues,
		Requests: s.requests.isPositive(),
		Arrivals: lcttraceLower(&s.arrivals),
		Thinning: lcttraceLower(&s.thinning),
		Stretch:  s.stretch.Load(),
	})
	if t.Thin {
		lcttraceHooks.Tick(now, t.Thinning)
	}
	LcttraceStore.Tick(now, t)
	working, wasted := lcttraceVisitProcs(t.Signal)
	if t.Contended {
		s.working.Add(t.Nanos * working)
		s.wasted.Add(t.Nanos * wasted)
	}
}

// lcttraceVisitProcs returns how many Ps run the program's code, and how many are busy
// with none. If asked to, it takes samples.
func lcttraceVisitProcs(takeSamples bool) (working, wasted int64) {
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
		if gp == nil || gp.lcttrace.waiting {
			wasted++
		} else if readgstatus(gp)&^_Gscan == _Grunning {
			working++
		}
		if takeSamples && gp != nil && !gp.lcttrace.own && pp.gcMarkWorkerMode == gcMarkWorkerNotWorker {
			lcttraceRequestSample(mp, gp)
		}
	}
	unlock(&allpLock)
	return working, wasted
}

// lcttraceRequestSample has the thread mp say where gp is, unless that is in a system call or in C.
func lcttraceRequestSample(mp *m, gp *g) {
	if !lcttraceMaySignal() {
		if readgstatus(gp)&^_Gscan == _Grunning && !lcttraceIsInCall(mp, gp) {
			gp.lcttrace.log.Sample(&LcttraceStore, lcttracePlace(mp, nil))
			gp.lcttrace.unsampled = true
		}
		return
	}
	if mp.signalPending.Load() != 0 { // the thread is off its core, or has blocked the signal
		return
	}
	mp.lcttrace.sender.Store(lcttraceSending) // before the next line: see lcttrace_syscall.go
	if mp.curg == gp && !lcttraceIsInCall(mp, gp) {
		mp.lcttrace.signalled.Store(1)
		gp.lcttrace.log.ExpectSample()
		preemptM(mp)
	}
	mp.lcttrace.sender.Store(lcttraceSent)
}
