package runtime

import "internal/runtime/atomic"

// The sampler is a thread like sysmon: it needs no P, and does not keep Go from seeing
// that all goroutines are asleep. It ticks while somebody waits for a lock, and a tick is
// a sample of every goroutine. Those that are running get a signal. The others see later
// that the tick has moved on; lcttrace_log.go has that. The recorder thins by ticks too.

const (
	// The gaps are random, so that no workload can keep in step with them. In microseconds.
	lcttraceShortestGap = 350
	lcttraceGapSpread   = 600

	// Once there are samples enough, the gaps become lcttraceSlowdown times as long.
	// For each lcttraceRefill microseconds of rest, one more tick is quick again.
	lcttraceQuickSamples = 256
	lcttraceQuickTicks   = 512 // for thinning
	lcttraceSlowdown     = 3
	lcttraceRefill       = 10_000

	// After this many ticks that nobody needed, the sampler rests.
	lcttraceRestAfter = 8

	// After this many ticks as their clock, queues try the real one again.
	lcttraceCoarseTicks = 128

	// While the same goroutines go on waiting, a gap is at least this part of that time.
	lcttraceBackOff = 64
)

var lcttraceSampler lcttraceSamplerState

type lcttraceSamplerState struct {
	_ [128]byte
	// The times of the latest tick that was a sample, and of the tick before it that could have been.
	latest, previous atomic.Int64
	coarse           atomic.Int64 // the latest tick, while that is the clock of queues; or else 0
	_                [128]byte

	news    atomic.Bool // a goroutine has parked for a lock since the last tick
	wanted  atomic.Bool // by the recorder, since the last tick
	started atomic.Uint32
	dozing  atomic.Uint32 // whoever clears it must wake the note
	note    note
	working atomic.Int64 // nanoseconds that Ps were seen to run the program's code
	wasted  atomic.Int64 // and to spin or to schedule

	// The goroutines that are parked for a lock. Only the sum means anything.
	waiters [16]struct {
		_ [128 - 4]byte
		atomic.Int32
	}
}

func lcttraceAddWaiters(n int32) {
	lcttraceSampler.waiters[uint64(getg().m.id)%16].Add(n)
}

func (s *lcttraceSamplerState) anyWaiters() bool {
	var sum int32
	for i := range s.waiters {
		sum += s.waiters[i].Load()
	}
	return sum > 0 && LcttraceGate.Recording
}

// tell says that a goroutine has come to wait.
func (s *lcttraceSamplerState) tell() {
	if !s.news.Load() {
		s.news.Store(true)
		s.wake()
	}
}

// LcttraceWantTicks is rt.Ticker.Want.
func LcttraceWantTicks() {
	if s := &lcttraceSampler; !s.wanted.Load() {
		s.wanted.Store(true)
		s.wake()
	}
}

// LcttraceProcTime is rt.ProcTime.
func LcttraceProcTime() (working, wasted int64) {
	return lcttraceSampler.working.Load(), lcttraceSampler.wasted.Load()
}

func (s *lcttraceSamplerState) wake() {
	switch {
	case s.dozing.CompareAndSwap(1, 0):
		notewakeup(&s.note)
	case haveSysmon && s.started.CompareAndSwap(0, 1):
		systemstack(func() { newm(lcttraceRunSampler, nil, -1) })
	}
}

// doze sleeps until there is news, or for so many nanoseconds unless that is negative.
func (s *lcttraceSamplerState) doze(nanos int64) {
	noteclear(&s.note)
	s.dozing.Store(1)
	if !s.news.Load() && !s.wanted.Load() && notetsleep(&s.note, nanos) {
		return
	}
	if !s.dozing.CompareAndSwap(1, 0) {
		notesleep(&s.note) // a wake-up is on its way
	}
}

// lcttracePace is what only the sampler's thread knows.
type lcttracePace struct {
	spent    int64 // quick ticks, less those that were refilled
	unneeded int   // ticks in a row without a waiter
	unwanted int   // ticks in a row that the recorder did not want
	coarse   int   // ticks in a row that have been the clock of queues
	lastNews int64 // in nanoseconds, like woke
	woke     int64
	previous int64 // the latest tick that could have been a sample
}

// lcttraceRunSampler is the thread. It has no P, so it must not allocate or write a pointer.
func lcttraceRunSampler() {
	lock(&sched.lock)
	sched.nmsys++
	checkdead()
	unlock(&sched.lock)

	s := &lcttraceSampler
	p := lcttracePace{unwanted: lcttraceRestAfter, lastNews: nanotime(), woke: nanotime(), previous: lcttraceNow()}
	for {
		p.sleep(s)
		p.tick(s)
	}
}

func (p *lcttracePace) isThinning() bool { return p.unwanted < lcttraceRestAfter }

func (p *lcttracePace) isQuick() bool {
	return p.spent < lcttraceQuickSamples || p.spent < lcttraceQuickTicks && p.isThinning()
}

func (p *lcttracePace) sleep(s *lcttraceSamplerState) {
	if !p.isThinning() && p.unneeded >= lcttraceRestAfter {
		s.doze(-1)
		rested := nanotime() - p.woke
		p.spent = max(0, min(p.spent, lcttraceQuickTicks)-rested/1000/lcttraceRefill)
		p.woke += rested
		p.lastNews = p.woke
		p.previous = lcttraceNow()
		p.unneeded = 0
	}
	gap := lcttraceShortestGap + cheaprandn(lcttraceGapSpread)
	if !p.isQuick() {
		gap *= lcttraceSlowdown
	}
	if longer := (p.woke - p.lastNews) / lcttraceBackOff; !p.isThinning() && longer > 1000*int64(gap) {
		s.doze(longer)
	} else {
		usleep(gap)
	}
}

func (p *lcttracePace) tick(s *lcttraceSamplerState) {
	gap := nanotime() - p.woke
	p.woke += gap
	p.spent++
	now := lcttraceNow()
	p.thin(s, now)
	waited := s.anyWaiters()
	p.unneeded++
	if waited {
		p.unneeded = 0
	}
	if p.serveQueues(s, now) || s.news.Load() {
		s.news.Store(false)
		p.lastNews = p.woke
		p.unneeded = 0
	}
	// Samples keep the slower pace, even while thinning has the quicker one.
	isSample := p.spent < lcttraceQuickSamples || !p.isQuick() || p.spent%lcttraceSlowdown == 0
	if isSample && waited {
		s.previous.Store(p.previous)
		s.latest.Store(now)
	}
	if isSample {
		p.previous = now
	}
	working, wasted := lcttraceVisitProcs(isSample && waited)
	s.working.Add(gap * working)
	s.wasted.Add(gap * wasted)
}

// serveQueues reports whether ticks are the clock of queues, which it then advances.
func (p *lcttracePace) serveQueues(s *lcttraceSamplerState, now int64) bool {
	if s.coarse.Load() == 0 {
		return false
	}
	p.coarse++
	if p.coarse%lcttraceCoarseTicks == 0 {
		now = 0
	}
	s.coarse.Store(now)
	return true
}

// thin gives the recorder its tick, if it wants one. The first and last of a run say so.
func (p *lcttracePace) thin(s *lcttraceSamplerState, now int64) {
	was := p.isThinning()
	if s.wanted.Load() {
		s.wanted.Store(false)
		p.unwanted = 0
	} else if was {
		p.unwanted++
	}
	if was || p.isThinning() {
		lcttraceHooks.Tick(now, was && p.isThinning())
	}
}

// lcttraceVisitProcs returns how many Ps run the program's code, and how many are busy
// with none. If asked to, it takes samples.
func lcttraceVisitProcs(sample bool) (working, wasted int64) {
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
		if sample && gp != nil && !gp.lcttrace.own && pp.gcMarkWorkerMode == gcMarkWorkerNotWorker {
			lcttraceRequestSample(mp, gp)
		}
	}
	unlock(&allpLock)
	return working, wasted
}

// lcttraceRequestSample has the thread mp say where gp is, unless that is in a system call or in C.
func lcttraceRequestSample(mp *m, gp *g) {
	if !lcttraceMaySignal() {
		if readgstatus(gp)&^_Gscan == _Grunning {
			gp.lcttrace.log.addSample(mp, nil)
		}
		return
	}
	// The thread sets its status and then reads the flag. So either we see that it is in a
	// system call, or it sees the flag, and takes the signal before it makes the call.
	mp.lcttraceSignalled.Store(1)
	if mp.curg != gp || readgstatus(gp)&^_Gscan == _Gsyscall || mp.incgo {
		mp.lcttraceSignalled.Store(0)
		return
	}
	gp.lcttrace.log.settled = 0
	preemptM(mp)
}

// lcttraceAwaitSignal keeps the sampler's signal out of the system call that comes next.
//
//go:nosplit
func lcttraceAwaitSignal(mp *m) {
	for range 1000 { // a signal can merge with one that is being handled
		if mp.lcttraceSignalled.Load() == 0 {
			return
		}
		osyield()
	}
	mp.lcttraceSignalled.Store(0)
}
