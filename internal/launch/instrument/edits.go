package instrument

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// An edit replaces a pattern that must occur just so many times in a file.
type edit struct {
	file, pattern, with string
	times               int
}

var edits = []edit{
	{"sync/mutex.go", `(?m)^(func \(\w+ \*)Mutex\)`, "${1}PlainMutex)", 3},
	{"sync/rwmutex.go", `(?m)^(func \(\w+ \*)RWMutex(\) \w+(Lock|Unlock|Slow)\(|\) (Lock|Unlock)\()`, "${1}PlainRWMutex${2}", 7},
	{"sync/rwmutex.go", `(?m)^(\tw +)Mutex\b`, "${1}PlainMutex", 1},
	{"sync/pool.go", `(?m)^(\tallPoolsMu +)Mutex\b`, "${1}PlainMutex", 1}, // it is released with the P pinned
	{"sync/cond.go", `runtime_notifyListWait\(.*\)`, "lcttraceDoze(); $0; lcttraceRise(3)", 1},
	{"sync/waitgroup.go", `runtime_SemacquireWaitGroup\(.*\)`, "lcttraceDoze(); $0; lcttraceRise(4)", 1},

	{"runtime/runtime2.go", `(?m)^\tvalgrindStackID +uintptr$`, "$0; lcttrace lcttraceState", 1},
	{"runtime/proc.go", `(?m)^\tnewg\.gopc = callerpc$`, "$0; newg.lcttrace.begin()", 1},
	{"runtime/proc.go", `(?m)^func goexit1\(\) \{$`, "$0 lcttraceEnd()", 1},
	{"runtime/proc.go", `(?m)^func goready\(gp \*g, .*\{$`, "$0 lcttraceWake(gp)", 1},
	{"runtime/proc.go", `(?m)^\tmcall\(park_m\)$`, "$0; lcttraceResume()", 1},
	{"runtime/proc.go", `(?m)^\ttotalTime := now - w\.startedStopping$`, "$0; lcttraceStopped(w.reason, w.startedStopping, now)", 1},
	{"runtime/panic.go", `(?m)^\t(fatalpanic\(&p\))`, "\tlcttraceDie(); $1", 1},
	{"runtime/mgc.go", `(?m)^\t\t<-ready$`, "lcttraceQuiet(true); $0; lcttraceQuiet(false)", 1},
	{"runtime/chan.go", `(?m)^\tc\.(send|recv)q\.enqueue\(mysg\)$`, "LcttraceDoze(); $0", 2},
	{"runtime/chan.go", `(?ms)^func chansend\(.*?^\treleaseSudog\(mysg\)$`, "$0; LcttraceRise(0)", 1},
	{"runtime/chan.go", `(?ms)^func chanrecv\(.*?^\treleaseSudog\(mysg\)$`, "$0; LcttraceRise(1)", 1},
	{"runtime/select.go", `(?m)^\tgopark\(selparkcommit,`, "LcttraceDoze(); $0", 1},
	{"runtime/select.go", `(?m)^retc:$`, "$0 LcttraceRise(2)", 1},
	{"runtime/select.go", `(?ms)^sclose:$.*?^\tselunlock\(.*?$`, "$0; LcttraceRise(2)", 1},
}

// applyEdits adds the edited files of the GOROOT at root to files.
func applyEdits(root string, files fileSet) error {
	for _, e := range edits {
		text, edited := files[e.file]
		if !edited {
			var err error
			if text, err = os.ReadFile(filepath.Join(root, "src", e.file)); err != nil {
				return err
			}
		}
		pattern := regexp.MustCompile(e.pattern)
		if n := len(pattern.FindAllIndex(text, -1)); n != e.times {
			return fmt.Errorf("its %s is not as expected", e.file)
		}
		files[e.file] = pattern.ReplaceAll(text, []byte(e.with))
	}
	return nil
}
