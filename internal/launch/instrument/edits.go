package instrument

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// An edit changes one line of Go's source, and adds none.
type edit struct {
	in    string // the start of the line that begins the declaration
	match string // a pattern that must occur just once in that declaration, unless it begins with each
	with  string // what takes its place; $0 is the match
}

// edits has them by file. What they call is in the directory _goroot.
var edits = map[string][]edit{
	"internal/sync/mutex.go": {
		importRuntime,
		{"func (m *Mutex) Lock(", `&m\.state, 0,`, "&m.state, runtime.LcttraceGate.Free,"},
		{"func (m *Mutex) TryLock(", `TryLock\(\) bool`, "Lcttrace$0"},
		{lockSlow, `^\tfor \{$`, "var wait runtime.LcttraceWait; $0"},
		{lockSlow, `runtime_doSpin\(\)`, "if waitStartTime == 0 { wait.Begin(m.LcttraceID()) }; $0; wait.Retry()"},
		{lockSlow, `waitStartTime = runtime_nanotime\(\)`,
			"waitStartTime = wait.Queue(m.LcttraceID(), old>>mutexWaiterShift == 0)"},
		{lockSlow, `runtime_SemacquireMutex\(.*\)`, "$0; wait.Retry()"},
		{lockSlow, `runtime_nanotime\(\)-waitStartTime`, "wait.Nanotime()-waitStartTime"},
		{lockSlow, `^\tif race\.Enabled \{$`,
			"if wait.Begun() || runtime.LcttraceWanted(m.LcttraceID()) { m.lcttraceLocked(&wait) }; $0"},
		{"func (m *Mutex) Unlock(", `new != 0`, "new != runtime.LcttraceGate.Free"},
		{"func (m *Mutex) unlockSlow(", `^\tif new&mutexStarving == 0 \{$`,
			"if runtime.LcttraceWanted(m.LcttraceID()) { m.lcttraceUnlocked(new) }; $0"},
	},
	"sync/rwmutex.go": {
		importRuntime,
		{readLock, `if rw\.readerCount\.Add\(1\) < 0`, // the method would put RLock over the inlining budget
			"if n := atomic.AddInt32((*int32)(unsafe.Pointer(&rw.readerCount)), 1); n < runtime.LcttraceGate.Floor"},
		{readLock, `runtime_SemacquireRWMutexR\(.*\)`, "rw.lcttraceRLock(n)"},
		{"func (rw *RWMutex) TryRLock(", `return true`, "rw.lcttraceTriedReading(); $0"},
		{"func (rw *RWMutex) RUnlock(", `; r < 0 \{`, "; r < runtime.LcttraceGate.Floor {"},
		{"func (rw *RWMutex) rUnlockSlow(", `rw\.readerWait\.Add\(-1\) == 0`, "rw.lcttraceRUnlocked(r) && $0"},
		{writeLock, `rw\.w\.Lock\(\)`,
			"slow := !rw.w.mu.LcttraceFastLock(); if slow && rw.lcttraceQueue() { $0 }"},
		{writeLock, `^\tr := .*$`, "$0; if r != 0 { rw.lcttraceClaim() }"},
		{writeLock, `race\.Enabled \{\n\t\trace\.Enable\(\)`, "slow || r != 0 { rw.lcttraceLocked(r) }; if $0"},
		{tryWriteLock, `rw\.w\.TryLock\(\)`, "rw.w.mu.LcttraceTryLock()"},
		{tryWriteLock, `rw\.w\.Unlock\(\)`, "lcttraceMute(); $0; lcttraceUnmute()"},
		{tryWriteLock, `return true`, "rw.w.mu.LcttraceTried(); $0"},
		{writeUnlock, `^\tfor `, "if r != 0 { rw.lcttraceUnlocked() }; $0"},
		{writeUnlock, `rw\.w\.Unlock\(\)`, "$0; if r != 0 { lcttraceUnmute() }"},
	},
	"context/context.go": {
		importRuntime,
		{"func (c *cancelCtx) Done(", `make\(chan struct\{\}\)`, "runtime.LcttraceMakeDone()"},
	},
	"sync/pool.go": {
		{"func (p *Pool) pinSlow(", `allPoolsMu\.Lock\(\)`,
			"runtime.LcttraceSpare(); defer lcttraceUnsparePinned(); $0"},
	},
	"sync/cond.go": {
		{"func (c *Cond) Wait(", `runtime_notifyListWait\(.*\)`, "lcttraceCountSleep(); $0"},
	},
	"sync/waitgroup.go": {
		{"func (wg *WaitGroup) Wait(", `runtime_SemacquireWaitGroup\(.*\)`, "lcttraceCountSleep(); $0"},
	},
	"internal/poll/fd_mutex.go": {
		{fileLock, `^\tfor \{$`, "var waiting lcttraceWait; $0"},
		{fileLock, `old&mutexClosed != 0 \{$`, "$0 if !read { mu.lcttraceLocked(&waiting, old) }"},
		{fileLock, `return true`, "if !read { mu.lcttraceLocked(&waiting, old) }; $0"},
		{fileLock, `runtime_Semacquire\(`, "if !read { mu.lcttracePark(&waiting, old) }; $0"},
		{"func (mu *fdMutex) rwunlock(", `CompareAndSwapUint64\(.*\{$`, "$0 if !read { mu.lcttraceUnlocked(old) }"},
	},
	"internal/fuzz/coverage.go": {
		{"func ResetCoverage(", opening, "$0 lcttraceBeginInput()"},
		{"func SnapshotCoverage(", opening, "$0 defer lcttraceEndInput()"},
	},
	"database/sql/sql.go": {
		{"type DB struct", closing, "lcttrace lcttraceLoans"},
		{"type driverConn struct", closing, "lcttraceTaken lcttraceStamp; lcttraceLoan *lcttraceLoan"},
		{"func (dc *driverConn) finalClose(", `dc\.db\.numOpen--`, "$0; dc.db.lcttraceEndLoan(dc)"},
		{"type Tx struct", closing, "lcttrace lcttraceOpener"},
		{"type Rows struct", closing, "lcttrace lcttraceOpener"},
		{getConn, `\(\*driverConn, error\) \{$`, "(got *driverConn, _ error) { defer db.lcttraceGot(&got)"},
		{getConn, `conn\.inUse = true`, "$0; db.lcttraceTake(conn)"},
		{getConn, `db\.addDepLocked\(dc, dc\)`, "$0; db.lcttraceTake(dc)"},
		{getConn, `db\.waitCount\+\+`, "$0; db.lcttraceWait()"},
		{"func (db *DB) putConn(", `dc\.inUse = false`, "$0; db.lcttraceReturn(dc)"},
		{"func (db *DB) putConnDBLocked(", `dc\.inUse = true`, "$0; db.lcttraceTake(dc)"},
		{"func (db *DB) beginDC(", `go tx\.awaitDone\(`, "tx.lcttrace.Note(); $0"},
		{"func (tx *Tx) awaitDone(", `tx\.rollback\(`, "tx.lcttrace.ActFor(); $0"},
		{"func (rs *Rows) initContextClose(", `go rs\.awaitDone\(`, "rs.lcttrace.Note(); $0"},
		{"func (rs *Rows) awaitDone(", `rs\.close\(`, "rs.lcttrace.ActFor(); $0"},
	},
	"net/http/server.go": {
		{"func (sh serverHandler) ServeHTTP(", `handler\.ServeHTTP\(rw, req\)`, "defer LcttraceBegin(req).End(); $0"},
		{serveMux, `h, _ = (.*)`, "var pattern string; h, pattern = $1; LcttraceName(r, pattern)"},
		// For a redirect r.Pattern may be a path of the client's, so only a pattern that was registered counts.
		{serveMux, `r\.matches = .*`, "$0; if r.pat != nil { LcttraceName(r, r.pat.str) }"},
		{"func StripPrefix(", opening, "$0 ownPrefix := lcttraceOwnPrefix(prefix)"},
		{"func StripPrefix(", `h\.ServeHTTP\(w, r2\)`, "lcttraceStrip(r, ownPrefix); $0"},
		{"func (w *response) FlushError(", opening, "$0 LcttraceFlush()"},
		{"func (w *response) Hijack(", opening, "$0 lcttraceHijack(w.req)"},
	},
	"net/http/request.go": {
		{"type Request struct", `^\tClose bool$`, "$0; lcttraceIsServed bool"}, // in its padding
	},
	"runtime/trace/annotation.go": {
		{"type Task struct", closing, "lcttrace lcttraceTask"},
		{"func NewTask(", `pid := fromContext\(pctx\)`, "parent := fromContext(pctx); pid := parent"},
		{"func NewTask(", `s := &Task\{id: id\}`, "$0; s.lcttrace.begin(pctx, parent, taskType)"},
		{"func (t *Task) End(", opening, "$0 t.lcttrace.end()"},
		{"func WithRegion(", `id := fromContext\(ctx\)\.id`,
			"task := fromContext(ctx); id := task.id; defer task.lcttrace.whole.BeginShift().End()"},
		{"type Region struct", closing, "lcttrace lcttraceRegion"},
		{"func StartRegion(", opening, "$0 own := lcttraceRegion{shift: lcttraceTaskOf(ctx).BeginShift()}"},
		{"func StartRegion(", `return noopRegion`, "return own.noop()"},
		{"func StartRegion(", `\{id, regionType\}`, "{id, regionType, own}"},
		{"func (r *Region) End(", `r == noopRegion`, "r.lcttrace.shift.End(); $0 || r.lcttrace.isNoop"},
	},
	"testing/benchmark.go": {
		{"type B struct", closing, "lcttrace lcttraceRun"},
		{"func (b *B) runN(", `b\.benchFunc\(b\)`, "b.lcttraceBegin(); defer b.lcttraceEnd(); $0"},
		{"func (b *B) RunParallel(", `wg\.Add\(numProcs\)`, "$0; b.lcttrace.goroutines = numProcs"},
		{"func (b *B) StartTimer(", `b\.timerOn = true`, "$0; b.lcttrace.startTimer()"},
		{"func (b *B) StopTimer(", `b\.duration \+= .*`, "$0; b.lcttrace.stopTimer()"},
		{"func (b *B) ResetTimer(", `b\.duration = 0`, "$0; b.lcttrace.resetTimer()"},
	},
	"runtime/chan.go":   chanEdits,
	"runtime/select.go": selectEdits,
	"runtime/coro.go": {
		{"func coroswitch_m(", `^\tmp := gp\.m$`,
			"$0; if next := c.gp.ptr(); next != nil { lcttraceSwitch(gp, next) }"},
		{"func coroswitch_m(", `gogo\(&gnext\.sched\)`,
			"if gnext.lcttrace.restart() { lcttraceLogRestart(gnext) }; $0"},
	},
	"runtime/runtime2.go": {
		{"type g struct", closing, "lcttrace lcttraceState"},
		{"type m struct", closing, "lcttrace lcttraceThread"},
	},
	"runtime/proc.go": {
		{"func main(", `^\tfn := main_main\b`, "lcttraceStarted(); $0"},
		{"func newproc1(", `^\tnewg\.gopc = callerpc$`, "$0; newg.lcttrace.begin(callergp)"},
		{"func gdestroy(", opening, "$0 if LcttraceGate.Recording { lcttraceEnd(gp) }"},
		{"func dropg(", opening, "$0 if LcttraceGate.Recording { lcttraceStop(getg().m.curg) }"},
		{"func casgstatus(", opening, "$0 if newval == _Grunnable && gp.lcttrace.timesReady() { lcttraceReady(gp) }"},
		{"func execute(", `^\tgogo\(&gp\.sched\)$`, "if gp.lcttrace.restart() { lcttraceLogRestart(gp) }; $0"},
		{"func reentersyscall(", `^\tgp\.m\.locks--$`, "lcttraceEnterSyscall(gp); $0"},
		{"func entersyscallblock(", `casgstatus\(gp, _Grunning, _Gsyscall\)`, "$0; lcttraceEnterSyscall(gp)"},
		{"func exitsyscall(", `casgstatus\(gp, _Gsyscall, _Grunning\)\n\t\}`, "$0; lcttraceExitSyscall(gp)"},
		{"func goready(", opening, "$0 if gp.lcttrace.hasMissedTick() { lcttraceWake(gp) }"},
		{"func gopark(", `^\tmcall\(park_m\)$`, "$0; if getg().lcttrace.watched { lcttraceResume() }"},
		{"func globrunqput(", opening, "$0 if lcttraceIsUrgent(gp) { globrunqputhead(gp); return }"},
		{"func checkdead(", `run > run0`, "$0 || lcttraceIsTicking()"},
		{"func startTheWorldWithSema(", `^\treturn now$`, "lcttracePaused(w.reason, w.startedStopping, now); $0"},
		{"func schedEnableUser(", opening, "$0 enable = enable && !lcttraceFrozen.Load()"},
		{"func schedEnabled(", `isSystemGoroutine\(gp, true\)`, "$0 || lcttraceIsSpared(gp)"},
		{"func syscall_runtime_BeforeExec(", opening, "$0 lcttraceBeforeExec()"},
		{"func stopTheWorld(", `semacquire\(&worldsema\)`, spare},
		{"func startTheWorld(", `releasem\(mp\)`, unspare},
		{"func stopTheWorldGC(", `semacquire\(&gcsema\)`, spare},
		{"func startTheWorldGC(", `semrelease\(&gcsema\)`, unspare},
	},
	"runtime/netpoll.go": {
		{"func netpollready(", `toRun\.push\(rg\)`, "lcttraceArrive(rg); $0"},
	},
	"runtime/signal_unix.go": {
		{"func doSigPreempt(", opening, "$0 lcttraceHandleSignal(gp, ctxt.sigpc(), ctxt.sigsp(), ctxt.siglr())"},
	},
	"runtime/panic.go": {
		{"func gopanic(", `fatalpanic\(&p\)`, "lcttraceDie(); $0"},
	},
	"runtime/sys_darwin.go": {
		{"func syscall_rawsyscalln(", `^\t.*libcCall\(.*$`, "LcttraceEnterRawCall(); $0; LcttraceExitRawCall()"},
	},
	"syscall/syscall_linux.go": {
		{"func RawSyscall6(", `^\t.*linux\.Syscall6\(.*$`,
			"runtime.LcttraceEnterRawCall(); $0; runtime.LcttraceExitRawCall()"},
	},
	"runtime/trace.go": {
		{"func traceAdvance(", `semacquire\(&worldsema\)`, spare},
		{"func traceAdvance(", `semrelease\(&worldsema\)`, unspare},
	},
	"runtime/mgc.go": {
		{"func gcStart(", `semacquire\(&work\.startSema\)`, spareUntilReturn},
		{"func goroutineLeakGC(", opening,
			"$0 lcttraceLeakTurns.beginMajor(lcttraceLeakPatience); defer lcttraceLeakTurns.endMajor()"},
		{"func gcMarkDone(", `semacquire\(&work\.markDoneSema\)`, spareUntilReturn},
		{"func gcBgMarkStartWorkers(", `^\t\t<-ready$`, // a sleep inside the allocator, which the recorder uses
			"muted := getg().lcttrace.muted; LcttraceMute(); $0; getg().lcttrace.muted = muted"},
	},
	"runtime/mgcmark.go": {
		{"func gcAssistAlloc(", opening, "$0 if lcttraceExcuse(gp) { return }"},
		{"func gcParkAssist(", `atomic\.Load\(&gcBlackenEnabled\) == 0`, "$0 || lcttraceFrozen.Load()"},
	},
	"runtime/mprof.go": {
		{"func blockevent(", opening, unprofiled},
		{"func mutexevent(", opening, unprofiled},
		{"func (prof *mLockProfile) recordUnlock(", opening, unprofiled},
	},
	"runtime/runtime.go": {
		{"func syscall_Exit(", opening, "$0 lcttraceExitAtOnce()"},
	},
	"runtime/extern.go": {
		{"func GOROOT(", `return defaultGOROOT`, "return lcttraceGOROOT()"},
	},
}

// movedEdits are for code that each version of Go has in another file. Just one of each
// list must apply.
var movedEdits = [][]fileEdit{{
	{"net/http/h2_bundle.go", edit{"func (w *http2responseWriter) FlushError(", opening, "$0 LcttraceFlush()"}},
	{"net/http/http2.go", edit{"func (w http2ResponseWriter) Flush(", `\{ (w\.ResponseWriter\.FlushError\(\) \}\n.*\{)`,
		"{ LcttraceFlush(); $1 LcttraceFlush();"}},
}}

type fileEdit struct {
	file string
	edit
}

var importRuntime = edit{"import (", `^import \($`, `$0 "runtime"`}

const (
	lockSlow     = "func (m *Mutex) lockSlow("
	readLock     = "func (rw *RWMutex) RLock("
	writeLock    = "func (rw *RWMutex) Lock("
	tryWriteLock = "func (rw *RWMutex) TryLock("
	writeUnlock  = "func (rw *RWMutex) Unlock("
	fileLock     = "func (mu *fdMutex) rwlock("

	getConn  = "func (db *DB) conn("
	serveMux = "func (mux *ServeMux) ServeHTTP("

	spare            = "LcttraceSpare(); $0"
	unspare          = "$0; LcttraceUnspare()"
	spareUntilReturn = "LcttraceSpare(); defer LcttraceUnspare(); $0"

	each       = `(?P<each>)`
	opening    = `^func .*\{$`
	closing    = `\z` // just before the declaration's last brace
	unprofiled = "$0 if lcttraceIsRunning() { return }"
)

// edited returns the file called name in the GOROOT at root, with its edits made.
func edited(root, name string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(root, "src", name))
	if err != nil {
		return nil, err
	}
	text, failed := applyAll(string(data), edits[name])
	if failed != nil {
		return nil, fmt.Errorf("its %s is not as expected in %q", name, failed.in)
	}
	return []byte(text), nil
}

// applyAll makes all the edits, or returns the first that does not apply.
func applyAll(text string, all []edit) (_ string, failed *edit) {
	for _, e := range all {
		var ok bool
		if text, ok = e.apply(text); !ok {
			return "", &e
		}
	}
	return text, nil
}

// moved returns the name and the text of the first file to which one of the choices applies.
func moved(root string, choices []fileEdit) (string, []byte, error) {
	for _, choice := range choices {
		data, _ := os.ReadFile(filepath.Join(root, "src", choice.file)) // no edit applies to nothing
		if text, ok := choice.apply(string(data)); ok {
			return choice.file, []byte(text), nil
		}
	}
	return "", nil, fmt.Errorf("its %s is not as expected in %q", choices[0].file, choices[0].in)
}

// declarationEnd matches the last line of a declaration that gofmt has laid out.
var declarationEnd = regexp.MustCompile(`(?m)^[})]$`)

func (e edit) apply(text string) (string, bool) {
	start := strings.Index(text, "\n"+e.in)
	if start < 0 {
		return "", false
	}
	end := declarationEnd.FindStringIndex(text[start:])
	if end == nil {
		return "", false
	}
	declaration := text[start : start+end[0]]
	pattern := regexp.MustCompile("(?m)" + e.match)
	if n := len(pattern.FindAllStringIndex(declaration, -1)); n == 0 || n > 1 && !strings.HasPrefix(e.match, each) {
		return "", false
	}
	return text[:start] + pattern.ReplaceAllString(declaration, e.with) + text[start+end[0]:], true
}
