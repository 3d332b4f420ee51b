package runtime

import (
	"internal/goarch"
	"internal/runtime/atomic"
	"unsafe"
)

// A goroutine's log says what it was doing at each of the sampler's ticks. Nobody knows
// who has a lock, so every goroutine keeps one, and a release that somebody waited for
// reads the part that lies inside its hold.
//
// The entries are in rings that all share and that hold no pointers, chained from the
// goroutine. Old ones are overwritten, and the time that they covered is then unknown.

// A LcttraceActivity is an rt.Activity.
type LcttraceActivity uint8

const (
	LcttraceChanSend LcttraceActivity = iota
	LcttraceChanReceive
	LcttraceSelect
	LcttraceCond
	LcttraceWaitGroup
	lcttraceRunning
	lcttraceRunnable
	lcttraceSyscall
	lcttraceCgo
	lcttraceNetwork
	lcttraceTimeSleep
	lcttraceLockWait
	lcttraceCollector
	lcttraceWorldStop
)

const (
	lcttraceMaxDepth = 64

	// lcttraceMaxRead bounds the entries that one release reads from a chain.
	lcttraceMaxRead = 4096

	// lcttraceReads is how often an entry may be read on average. A goroutine that has
	// thousands of locks at once would otherwise write its log out for each.
	lcttraceReads = 8
)

// Samples have rings of their own, since a busy server's episodes would soon overwrite them.
const (
	lcttraceEpisodes = iota // off a CPU, or in a system call
	lcttraceSamples         // running
	lcttraceChains
)

type lcttraceLog struct {
	stopped, woken int64 // the sampler's latest tick at those times; stopped is one more, or else 0
	heads          [lcttraceChains]lcttraceAddress
	settled        uintptr // a lock since whose last change of hands nothing has been logged
	count          uint32  // of entries
	credit         int32   // entries that it may read
	parked         bool    // it stopped of its own accord
	paused         bool    // it stopped for the world to be stopped
	nextHold       uint8
	holds          [4]lcttraceHold
}

// A lcttraceHold says that the first count entries are not inside the hold of a lock.
type lcttraceHold struct{ lock, count uint32 }

// A LcttraceEntry is an rt.Logged. Its stack follows it in the ring.
type LcttraceEntry struct {
	Start, Woken, End int64 // ticks: Before lasted until Woken, and After from then on
	Before, After     LcttraceActivity

	depth    uint8
	serial   uint32
	logged   int64 // the time
	previous lcttraceAddress
}

// A lcttraceAddress is an entry's count of words in its ring, and then the ring's index.
type lcttraceAddress uint64

const (
	lcttraceShards     = 16
	lcttraceRingWords  = 1 << 16
	lcttraceEntryWords = unsafe.Sizeof(LcttraceEntry{}) / goarch.PtrSize
)

type lcttraceRing struct {
	used  atomic.Uint64
	words [lcttraceRingWords + lcttraceEntryWords + lcttraceMaxDepth]uintptr // no entry wraps round
}

// The pages of a ring that no P uses are never touched.
var lcttraceRings [lcttraceChains][lcttraceShards]lcttraceRing

func (r *lcttraceRing) at(word uint64) (*LcttraceEntry, []uintptr) {
	words := r.words[word%lcttraceRingWords:]
	return (*LcttraceEntry)(unsafe.Pointer(&words[0])), words[lcttraceEntryWords:]
}

// add may run in a signal handler, and without a P.
func (l *lcttraceLog) add(mp *m, chain int, e LcttraceEntry, pcs []uintptr) {
	var shard uint64
	if pp := mp.p.ptr(); pp != nil {
		shard = uint64(pp.id) % lcttraceShards
	}
	ring := &lcttraceRings[chain][shard]
	size := uint64(lcttraceEntryWords) + uint64(len(pcs))
	word := ring.used.Add(int64(size)) - size
	l.count++
	l.credit = min(l.credit+lcttraceReads, lcttraceReads*lcttraceMaxRead)
	e.depth = uint8(len(pcs))
	e.serial = l.count
	e.logged = lcttraceNow()
	e.previous = l.heads[chain]
	entry, stack := ring.at(word)
	*entry = e
	copy(stack, pcs)
	l.heads[chain] = lcttraceAddress((word+1)*lcttraceShards + shard)
	l.settled = 0
}

func (l *lcttraceLog) addSample(mp *m, pcs []uintptr) {
	s := &lcttraceSampler
	end := s.latest.Load()
	e := LcttraceEntry{Start: s.previous.Load(), Woken: end, End: end, Before: lcttraceRunning}
	l.add(mp, lcttraceSamples, e, pcs)
}

// hold returns what is remembered of lock, which may be nothing.
func (l *lcttraceLog) hold(lock *int32) *lcttraceHold {
	key := uint32(uintptr(unsafe.Pointer(lock)))
	for i := range l.holds {
		if l.holds[i].lock == key {
			return &l.holds[i]
		}
	}
	l.nextHold++
	h := &l.holds[int(l.nextHold)%len(l.holds)]
	*h = lcttraceHold{lock: key}
	return h
}

// settle notes that the caller has just acquired or released lock.
func (l *lcttraceLog) settle(lock *int32) {
	if addr := uintptr(unsafe.Pointer(lock)); l.settled != addr {
		l.settled = addr
		l.hold(lock).count = l.count
	}
}

// A LcttraceLogReader is an rt.LogReader.
type LcttraceLogReader struct {
	LcttraceEntry
	pcs [lcttraceMaxDepth]uintptr

	chain, read int
	next        lcttraceAddress
	after       uint32 // the serial of the last entry before the hold
	since       int64  // the start of the first wait, or 0
}

// Open begins to read the entries that lie inside the caller's hold of lock.
func (r *LcttraceLogReader) Open(lock *int32) {
	log := &getg().lcttrace.log
	r.next = log.heads[0]
	r.after = log.hold(lock).count
	if first := lcttraceFirstWaits[lcttracePlace(lock)]; first.lock == uintptr(unsafe.Pointer(lock)) {
		r.since = first.start
	}
}

// Next reads an entry, and reports whether there was one. Each chain comes latest first.
func (r *LcttraceLogReader) Next() bool {
	log := &getg().lcttrace.log
	if log.credit == 0 {
		return false
	}
	for !r.follow() {
		r.chain++
		if r.chain == lcttraceChains {
			return false
		}
		r.next = log.heads[r.chain]
		r.read = 0
	}
	log.credit--
	return true
}

func (r *LcttraceLogReader) follow() bool {
	if r.next == 0 || r.read == lcttraceMaxRead {
		return false
	}
	ring := &lcttraceRings[r.chain][r.next%lcttraceShards]
	word := uint64(r.next/lcttraceShards - 1)
	entry, stack := ring.at(word)
	r.LcttraceEntry = *entry
	copy(r.pcs[:min(r.depth, lcttraceMaxDepth)], stack)
	r.next = r.previous
	r.read++
	intact := ring.used.Add(0)-word < lcttraceRingWords // the addition orders it after the copy
	return intact && int32(r.serial-r.after) > 0 && r.logged >= r.since
}

// Stack returns the entry's stack, until the next call of Next.
func (r *LcttraceLogReader) Stack() []uintptr { return r.pcs[:r.depth] }

// lcttraceStop runs as gp leaves its thread.
//
//go:nosplit
func lcttraceStop(gp *g) {
	gp.lcttrace.log.stopped = lcttraceSampler.latest.Load() + 1
	gp.lcttrace.log.parked = readgstatus(gp)&^_Gscan == _Gwaiting
	gp.lcttrace.log.paused = sched.gcwaiting.Load()
}

// lcttraceReady runs as gp becomes runnable.
//
//go:nosplit
func lcttraceReady(gp *g) { gp.lcttrace.log.woken = lcttraceSampler.latest.Load() }

// hasMissedTick reports whether there has been a sample since the goroutine stopped.
//
//go:nosplit
func (l *lcttraceLog) hasMissedTick() bool {
	return l.stopped != 0 && l.stopped <= lcttraceSampler.latest.Load()
}

// lcttraceRestart runs on the scheduler's stack, as gp is about to run again.
func lcttraceRestart(gp *g) {
	s := &gp.lcttrace
	if !s.log.hasMissedTick() || s.own || s.depth > 0 {
		return
	}
	e := LcttraceEntry{Start: s.log.stopped, End: lcttraceSampler.latest.Load(), After: lcttraceRunnable}
	e.Woken = min(max(s.log.woken, e.Start), e.End)
	e.Before = lcttraceActivityOf(gp.waitreason)
	if s.log.paused {
		e.After = lcttraceWorldStop
	}
	var pcs [lcttraceMaxDepth]uintptr
	var depth int
	// A goroutine that was preempted may be in a function that has no frame yet.
	if s.log.parked {
		depth = lcttraceWalk(gp, gp.sched.pc, gp.sched.bp, pcs[:])
	} else {
		depth = gcallers(gp, 0, pcs[:])
	}
	s.log.add(gp.m, lcttraceEpisodes, e, pcs[:depth])
}

// lcttraceEnterSyscall runs once gp's status says that it is in a system call.
//
//go:nosplit
func lcttraceEnterSyscall(gp *g) {
	if gp.m.lcttraceSignalled.Load() != 0 {
		lcttraceAwaitSignal(gp.m)
	}
	gp.lcttrace.log.stopped = lcttraceSampler.latest.Load() + 1
}

// lcttraceExitSyscall runs once gp's status says that it is running again.
//
//go:nosplit
func lcttraceExitSyscall(gp *g) {
	if gp.lcttrace.log.hasMissedTick() && !gp.lcttrace.own {
		systemstack(lcttraceLogSyscall)
	}
}

func lcttraceLogSyscall() {
	gp := getg().m.curg
	end := lcttraceSampler.latest.Load()
	e := LcttraceEntry{Start: gp.lcttrace.log.stopped, Woken: end, End: end, Before: lcttraceSyscall}
	if f := findfunc(gp.syscallpc); iscgo && f.valid() && funcname(f) == "runtime.cgocall" {
		e.Before = lcttraceCgo
	}
	var pcs [lcttraceMaxDepth]uintptr
	gp.lcttrace.log.add(gp.m, lcttraceEpisodes, e, pcs[:lcttraceWalk(gp, gp.syscallpc, gp.syscallbp, pcs[:])])
}

// lcttraceWalk follows the frame pointers of gp, which is stopped, as far as they stay on its stack.
func lcttraceWalk(gp *g, pc, fp uintptr, pcs []uintptr) int {
	if !framepointer_enabled {
		return gcallers(gp, 0, pcs)
	}
	pcs[0] = pc
	depth := 1
	for low := gp.stack.lo; depth < len(pcs) && low <= fp && fp <= gp.stack.hi-2*goarch.PtrSize; depth++ {
		record := (*[2]uintptr)(unsafe.Pointer(fp))
		pcs[depth] = record[1]
		low = fp + 1
		fp = record[0]
	}
	return depth
}

func lcttraceActivityOf(reason waitReason) LcttraceActivity {
	switch reason {
	case waitReasonChanSend, waitReasonChanSendNilChan, waitReasonSynctestChanSend:
		return LcttraceChanSend
	case waitReasonChanReceive, waitReasonChanReceiveNilChan, waitReasonSynctestChanReceive:
		return LcttraceChanReceive
	case waitReasonSelect, waitReasonSelectNoCases, waitReasonSynctestSelect:
		return LcttraceSelect
	case waitReasonSyncCondWait:
		return LcttraceCond
	case waitReasonSyncWaitGroupWait, waitReasonSynctestWaitGroupWait:
		return LcttraceWaitGroup
	case waitReasonIOWait:
		return lcttraceNetwork
	case waitReasonSleep:
		return lcttraceTimeSleep
	case waitReasonSyncMutexLock, waitReasonSyncRWMutexLock, waitReasonSyncRWMutexRLock, waitReasonSemacquire:
		return lcttraceLockWait
	case waitReasonGCAssistMarking, waitReasonGCAssistWait, waitReasonWaitForGCCycle, waitReasonPreempted,
		waitReasonGarbageCollection, waitReasonGCWeakToStrongWait, waitReasonGCMarkTermination:
		return lcttraceCollector
	default:
		return lcttraceRunnable
	}
}
