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
	match string // a pattern that must occur just once in that declaration
	with  string // what takes its place; $0 is the match
}

// edits has them by file. What they call is in the directory _goroot.
var edits = map[string][]edit{
	"internal/sync/mutex.go": {
		importRuntime,
		{"func (m *Mutex) Lock(", `&m\.state, 0,`, "&m.state, runtime.LcttraceGate.Free,"},
		{"func (m *Mutex) TryLock(", `TryLock\(\) bool`, "Lcttrace$0"},
		{lockSlow, `^\tfor \{$`,
			"var wait runtime.LcttraceWait; $0 if old&(mutexLocked|mutexStarving) != 0 { wait.Begin(&m.state) }"},
		{lockSlow, `new \+= 1 << mutexWaiterShift`, "$0; if old>>mutexWaiterShift == 0 { wait.Lead(&m.state) }"},
		{lockSlow, `runtime_doSpin\(\)`, "$0; wait.Retry()"},
		{lockSlow, `runtime_SemacquireMutex\(.*\)`, "wait.Park(&m.state, 0); $0; wait.Retry()"},
		{lockSlow, `^\tif race\.Enabled \{$`,
			"if wait.Begun() || runtime.LcttraceWanted(&m.state) { wait.End(&m.state, m.LcttraceQueue()) }; $0"},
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
		{writeLock, `rw\.w\.Lock\(\)`, "var wait runtime.LcttraceWait; slow := !rw.w.mu.LcttraceFastLock(); " +
			"if slow && rw.lcttraceQueue(&wait) { $0; lcttraceUnmute() }"},
		{writeLock, `^\tr := .*$`, "$0; if r != 0 { rw.lcttraceClaim(&wait) }"},
		{writeLock, `race\.Enabled \{\n\t\trace\.Enable\(\)`,
			"slow || r != 0 { rw.lcttraceLocked(&wait, r) }; if $0"},
		{tryWriteLock, `rw\.w\.TryLock\(\)`, "rw.w.mu.LcttraceTryLock()"},
		{tryWriteLock, `rw\.w\.Unlock\(\)`, "lcttraceMute(); $0; lcttraceUnmute()"},
		{tryWriteLock, `return true`, "rw.w.mu.LcttraceTried(); $0"},
		{writeUnlock, `^\tfor `,
			"slow := r != 0 || !rw.w.mu.LcttraceIsAlone(); if slow { rw.lcttraceUnlocked(r) }; $0"},
		{writeUnlock, `rw\.w\.Unlock\(\)`, "$0; if slow { lcttraceUnmute() }"},
	},
	"sync/cond.go": {
		{"func (c *Cond) Wait(", `runtime_notifyListWait\(.*\)`,
			"lcttraceBeginSleep(); $0; lcttraceEndSleep(lcttraceCond)"},
	},
	"sync/waitgroup.go": {
		{"func (wg *WaitGroup) Wait(", `runtime_SemacquireWaitGroup\(.*\)`,
			"lcttraceBeginSleep(); $0; lcttraceEndSleep(lcttraceWaitGroup)"},
	},
	"internal/poll/fd_mutex.go": {
		{fileLock, `^\tfor \{$`, "var waiting lcttraceWait; $0"},
		{fileLock, `old&mutexClosed != 0 \{$`, "$0 if !read { mu.lcttraceLocked(&waiting, old) }"},
		{fileLock, `return true`, "if !read { mu.lcttraceLocked(&waiting, old) }; $0"},
		{fileLock, `runtime_Semacquire\(`, "if !read { mu.lcttracePark(&waiting, old) }; $0"},
		{"func (mu *fdMutex) rwunlock(", `CompareAndSwapUint64\(.*\{$`, "$0 if !read { mu.lcttraceUnlocked(old) }"},
	},
	"database/sql/sql.go": {
		{"type driverConn struct", `^\tdbmuClosed +bool`, "lcttraceTaken int64; $0"},
		{"func (db *DB) conn(", `conn\.inUse = true`, "$0; db.lcttraceTake(conn)"},
		{"func (db *DB) conn(", `db\.addDepLocked\(dc, dc\)`, "$0; db.lcttraceTake(dc)"},
		{"func (db *DB) conn(", `waitStart := .*`, "$0; db.lcttraceWait()"},
		{"func (db *DB) putConn(", `dc\.inUse = false`, "$0; db.lcttraceReturn(dc)"},
		{"func (db *DB) putConnDBLocked(", `dc\.inUse = true`, "$0; db.lcttraceTake(dc)"},
	},
	"net/http/server.go": {
		{"func (sh serverHandler) ServeHTTP(", `handler\.ServeHTTP\(rw, req\)`, "defer lcttraceBegin(req).End(); $0"},
		{"func (mux *ServeMux) ServeHTTP(", `h\.ServeHTTP\(w, r\)`, "lcttraceRoute(r); $0"},
	},
	"runtime/trace/annotation.go": {
		{"type Task struct", `^\tid uint64$`, "$0; lcttrace lcttraceRequest"},
		{"func NewTask(", `s := &Task\{id: id\}`, "$0; s.lcttraceBegin(pid, taskType)"},
		{"func (t *Task) End(", `userTaskEnd\(t\.id\)`, "$0; t.lcttrace.End()"},
	},
	"testing/benchmark.go": {
		{"type B struct", `^\tparallelism +int`, "lcttraceGoroutines int; $0"},
		{"func (b *B) runN(", `b\.benchFunc\(b\)`, "defer b.lcttraceEnd(b.lcttraceBegin()); $0"},
		{"func (b *B) RunParallel(", `wg\.Add\(numProcs\)`, "$0; b.lcttraceGoroutines = numProcs"},
	},
	"container/list/list.go": {
		{"func (l *List) PushBack(", `l\.lazyInit\(\)`, "$0; l.lcttracePushed()"},
	},
	"runtime/chan.go": {
		{"type hchan struct", `^\telemsize uint16$`, "$0; lcttrace lcttraceChan"},
		{"func chansend(", `^\tvar t0 int64$`, "if block { c.lcttraceBeforeSend() }; $0"},
		{"func chansend(", `c\.qcount\+\+(\s+unlock\(&c\.lock\))`,
			"c.qcount++; " + declareReturn + "c.lcttraceMoved(true, &returned)$1; returned.report()"},
		{"func chansend(", `c\.sendq\.enqueue\(mysg\)`, "LcttraceBeginSleep(); c.lcttraceAwaitSend(); $0"},
		{"func chansend(", `releaseSudog\(mysg\)`, "$0; lcttraceLeaveQueue(); LcttraceEndSleep(LcttraceChanSend)"},
		{"func send(", opening, "$0 " + declareReturn + "c.lcttraceHandOver(sg.g, true, &returned)"},
		{"func send(", `goready\(.*\)`, "$0; returned.report()"},
		{"func chanrecv(", `c\.qcount--(\s+unlock\(&c\.lock\))`,
			"c.qcount--; " + declareReturn + "c.lcttraceMoved(false, &returned)$1; returned.report()"},
		{"func chanrecv(", `c\.recvq\.enqueue\(mysg\)`, "LcttraceBeginSleep(); c.lcttraceAwaitReceive(); $0"},
		{"func chanrecv(", `releaseSudog\(mysg\)`, "$0; lcttraceLeaveQueue(); LcttraceEndSleep(LcttraceChanReceive)"},
		{"func recv(", opening, "$0 " + declareReturn + "c.lcttraceHandOver(sg.g, false, &returned)"},
		{"func recv(", `goready\(.*\)`, "$0; returned.report()"},
		{"func closechan(", `goready\(gp, 3\)`, "lcttraceAdmit(gp, sys.GetCallerPC()); $0"},
	},
	"runtime/select.go": {
		{"import (", `^import \($`, `$0 lcttracesys "internal/runtime/sys"`},
		{"func selectgo(", `^\tvar t0 int64$`,
			declareReturn + "if block { lcttraceBeforeSelect(scases[:nsends], lcttracesys.GetCallerPC()) }; $0"},
		{"func selectgo(", `c\.sendq\.enqueue\(sg\)`, "c.lcttraceAwaitSend(); $0"},
		{"func selectgo(", `c\.recvq\.enqueue\(sg\)`, "c.lcttraceAwaitReceive(); $0"},
		{"func selectgo(", `^\tgopark\(selparkcommit,`, "LcttraceBeginSleep(); $0"},
		{"func selectgo(", `c\.qcount--`, "$0; c.lcttraceMoved(false, &returned)"},
		{"func selectgo(", `c\.qcount\+\+`, "$0; c.lcttraceMoved(true, &returned)"},
		{"func selectgo(", `^retc:$`, "$0 returned.report(); " + endSelect},
		{"func selectgo(", `panic\(plainError\("send on closed`, endSelect + "; $0"},
	},
	"runtime/runtime2.go": {
		{"type g struct", `^\tvalgrindStackID +uintptr$`, "$0; lcttrace lcttraceState"},
		{"type m struct", `^\tself +mWeakPointer$`, "$0; lcttraceSignalled atomic.Uint32"},
	},
	"runtime/proc.go": {
		{"func main(", `^\tfn := main_main\b`, "lcttraceStarted(); $0"},
		{"func newproc1(", `^\tnewg\.gopc = callerpc$`, "$0; newg.lcttrace.begin(callergp)"},
		{"func goexit1(", opening, "$0 lcttraceEnd()"},
		{"func dropg(", opening, "$0 lcttraceStop(getg().m.curg)"},
		{"func casgstatus(", `^\tif gp\.bubble != nil \{$`, "if newval == _Grunnable { lcttraceReady(gp) }; $0"},
		{"func execute(", `^\tgogo\(&gp\.sched\)$`, "lcttraceRestart(gp); $0"},
		{"func reentersyscall(", `^\tif sched\.sysmonwait\.Load\(\) \{$`, "lcttraceEnterSyscall(gp); $0"},
		{"func entersyscallblock(", `casgstatus\(gp, _Grunning, _Gsyscall\)`, "$0; lcttraceEnterSyscall(gp)"},
		{"func exitsyscall(", `^\tif debugExtendGrunningNoP \{$`, "lcttraceExitSyscall(gp); $0"},
		{"func goready(", opening, "$0 lcttraceWake(gp)"},
		{"func gopark(", `^\tmcall\(park_m\)$`, "$0; lcttraceResume()"},
		{"func startTheWorldWithSema(", `^\ttotalTime := now - w\.startedStopping$`,
			"$0; lcttracePaused(w.reason, w.startedStopping, now)"},
		{"func schedEnableUser(", opening, "$0 enable = enable && !lcttraceFrozen.Load()"},
		{"func schedEnabled(", `isSystemGoroutine\(gp, true\)`,
			"$0 || gp.lcttrace.depth > 0 && lcttraceFrozen.Load()"},
	},
	"runtime/signal_unix.go": {
		{"func doSigPreempt(", opening, "$0 lcttraceHandleSignal(gp, ctxt.sigpc(), ctxt.sigsp(), ctxt.siglr())"},
	},
	"runtime/panic.go": {
		{"func gopanic(", `fatalpanic\(&p\)`, "lcttraceDie(); $0"},
	},
	"runtime/mgc.go": { // this sleep is inside the allocator, which the recorder uses
		{"func gcBgMarkStartWorkers(", `^\t\t<-ready$`,
			"muted := getg().lcttrace.muted; LcttraceMute(); $0; getg().lcttrace.muted = muted"},
	},
	"runtime/mgcmark.go": {
		{"func gcAssistAlloc(", opening, "$0 if lcttraceExcuse(gp) { return }"},
	},
	"runtime/mprof.go": {
		{"func blockevent(", opening, unprofiled},
		{"func mutexevent(", opening, unprofiled},
		{"func (prof *mLockProfile) recordUnlock(", opening, unprofiled},
	},
	"runtime/extern.go": {
		{"func GOROOT(", `return defaultGOROOT`, "return lcttraceGOROOT()"},
	},
}

var importRuntime = edit{"import (", `^import \($`, `$0 "runtime"`}

const (
	lockSlow     = "func (m *Mutex) lockSlow("
	readLock     = "func (rw *RWMutex) RLock("
	writeLock    = "func (rw *RWMutex) Lock("
	tryWriteLock = "func (rw *RWMutex) TryLock("
	writeUnlock  = "func (rw *RWMutex) Unlock("
	fileLock     = "func (mu *fdMutex) rwlock("

	declareReturn = "var returned lcttraceReturn; "
	endSelect     = "lcttraceLeaveQueue(); LcttraceEndSleep(LcttraceSelect)"

	opening    = `^func .*\{$`
	unprofiled = "$0 if lcttraceIsRunning() { return }"
)

// edited returns the file called name in the GOROOT at root, with its edits made.
func edited(root, name string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(root, "src", name))
	if err != nil {
		return nil, err
	}
	text := string(data)
	for _, e := range edits[name] {
		next, ok := e.apply(text)
		if !ok {
			return nil, fmt.Errorf("its %s is not as expected in %q", name, e.in)
		}
		text = next
	}
	return []byte(text), nil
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
	if len(pattern.FindAllStringIndex(declaration, -1)) != 1 {
		return "", false
	}
	return text[:start] + pattern.ReplaceAllString(declaration, e.with) + text[start+end[0]:], true
}
