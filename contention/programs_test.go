package contention_test

import (
	"bufio"
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	trace "github.com/lcttrace/lcttrace/internal/trace/format"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

const self = "github.com/lcttrace/lcttrace/contention"

func TestHost(t *testing.T) {
	host := Build(t, "host")
	record := func(t *testing.T, mode, act string) (Result, string) {
		out := filepath.Join(t.TempDir(), "host.lct")
		return Finish(t, Command("", "LCTTRACE_OUT="+out, "LCTTRACE_MODE="+mode, host, act)), out
	}
	for act, want := range map[string]string{
		"unlock":  "fatal error: sync: unlock of unlocked mutex",
		"wunlock": "fatal error: sync: Unlock of unlocked RWMutex",
		"runlock": "fatal error: sync: RUnlock of unlocked RWMutex",
		"asleep":  "fatal error: all goroutines are asleep",
	} {
		for _, mode := range []string{"contended", "all"} {
			t.Run(act+" "+mode, func(t *testing.T) {
				t.Parallel()
				r, out := record(t, mode, act)
				Contains(t, r.Err, want)
				if act == "asleep" {
					Equal(t, "open waits", Trace(Read(t, out)).Totals(t).OpenWaits, 1)
				}
			})
		}
	}
	t.Run("a bad setting", func(t *testing.T) {
		r, _ := record(t, "everything", "contend")
		Equal(t, "result", r, Result{
			Out: "contended\n",
			Err: "lcttrace: not recording: LCTTRACE_MODE is \"everything\": want contended or all\n",
		})
	})
	t.Run("killed", func(t *testing.T) {
		out := filepath.Join(t.TempDir(), "host.lct")
		cmd := Command("", "LCTTRACE_OUT="+out, host, "linger")
		stdout, err := cmd.StdoutPipe()
		Check(t, err)
		Check(t, cmd.Start())
		bufio.NewScanner(stdout).Scan()
		Eventually(t, "a flush", func() bool { return bytes.Contains(Read(t, out), []byte("main.contend")) })
		Check(t, cmd.Process.Kill())
		_ = cmd.Wait()
		if totals := Trace(Read(t, out)).Totals(t); totals.Waits != 1 || !totals.Truncated {
			t.Errorf("got %+v", totals)
		}
	})
}

func TestTheRaceDetectorSeesWhatItWouldWithout(t *testing.T) {
	races := Build(t, "races", "-race")
	for act, racy := range map[string]bool{"clean": false, "two-locks": true, "read-lock": true} {
		for _, mode := range []string{"contended", "all"} {
			r := Finish(t,
				Command("", "GORACE=atexit_sleep_ms=0", "LCTTRACE_RING=1MB", "LCTTRACE_MODE="+mode, races, act))
			if strings.Contains(r.Err, "DATA RACE") != racy || (r.Code != 0) != racy {
				t.Errorf("%s in mode %s: exit status %d\n%s", act, mode, r.Code, r.Err)
			}
		}
	}
}

func recorded(t *testing.T, args ...string) (Result, Trace) {
	out := filepath.Join(t.TempDir(), "out.lct")
	r := Run(t, "", append([]string{"LCTTRACE_OUT=" + out}, args...)...)
	return r, Read(t, out)
}

func TestACgoCallback(t *testing.T) {
	_, got := recorded(t, Build(t, "cgo"))
	wantCode("waiter,holder", "main.callback main.release")(t, got)
	Equal(t, "waits, from Go's thread and from C's", got.Totals(t).Waits, 2)
}

func TestUnloadingAPlugin(t *testing.T) {
	dir := Program(t, "plugin")
	r, got := recorded(t, BuildIn(t, dir), BuildIn(t, filepath.Join(dir, "guest"), "-buildmode=plugin"))
	Equal(t, "stacks purged", r.Out, "by module 1, again 0, by range 1\n")
	Equal(t, "unload events", got.Count(t, trace.Unload), 3)
	wantCode("waiter,holder", "guest.Use main.use")(t, got)
}

func TestVetReportsACopiedLock(t *testing.T) {
	dir := Module(t)
	Write(t, dir, "p.go", "package p\nimport sync \""+self+"\"\nfunc F(sync.Mutex) {}\nfunc G(sync.RWMutex) {}\n")
	Contains(t, Finish(t, Command(dir, "go", "vet")).Err, "F passes lock by value", "G passes lock by value")
}

func TestTheFastPathsInline(t *testing.T) {
	Builds(t)
	notes := Run(t, "", "go", "build", "-gcflags=-m").Err
	for _, method := range []string{"(*Mutex).Lock", "(*Mutex).Unlock", "(*RWMutex).RLock", "(*RWMutex).RUnlock"} {
		Contains(t, notes, "can inline "+method+"\n")
	}
}

func TestOnlyXxhashIsLinked(t *testing.T) {
	Builds(t)
	for pkg := range strings.FieldsSeq(Run(t, "", "go", "list", "-deps", "./auto", ".").Out) {
		foreign := strings.Contains(pkg, ".") && !strings.HasPrefix(pkg, "github.com/lcttrace/") &&
			pkg != "github.com/cespare/xxhash/v2"
		if foreign || pkg == "net" || pkg == "testing" {
			t.Errorf("%s is linked into every program", pkg)
		}
	}
}

func TestAllOfSyncIsHere(t *testing.T) {
	Builds(t)
	pkgs, err := packages.Load(&packages.Config{Mode: packages.NeedTypes}, "sync", self)
	Check(t, err)
	for _, name := range pkgs[0].Types.Scope().Names() {
		if token.IsExported(name) && pkgs[1].Types.Scope().Lookup(name) == nil {
			t.Errorf("sync.%s is missing", name)
		}
	}
}

// standIn replaces what Go's tests get from internal/testenv.
const standIn = `package sync_test

import ("os"; "os/exec"; "testing"; _ "` + self + `/auto")

var testenv environment

type environment struct{}

func (environment) MustHaveExec(testing.TB)      {}
func (environment) Executable(testing.TB) string { return os.Args[0] }
func (environment) Command(_ testing.TB, name string, args ...string) *exec.Cmd { return exec.Command(name, args...) }
`

func TestGosOwnTests(t *testing.T) {
	dir := Module(t)
	Write(t, dir, "env_test.go", standIn)
	root := strings.TrimSpace(Run(t, "", "go", "env", "GOROOT").Out)
	for _, name := range []string{"mutex_test.go", "rwmutex_test.go"} {
		source := strings.NewReplacer(`. "sync"`, `. "`+self+`"`, `"internal/testenv"`, "").Replace(
			string(Read(t, filepath.Join(root, "src/sync", name))))
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, name, source, 0)
		Check(t, err)
		// Some test the runtime's semaphore, and no lock.
		file.Decls = slices.DeleteFunc(file.Decls, func(d ast.Decl) bool {
			f, ok := d.(*ast.FuncDecl)
			return ok && strings.Contains(f.Name.Name, "Semaphore")
		})
		var out bytes.Buffer
		Check(t, format.Node(&out, files, file))
		Write(t, dir, name, out.Bytes())
	}
	Run(t, dir, "go", "test", "-vet=off", "-c", "-o", "sync.test")
	for _, setting := range [][]string{nil, {"LCTTRACE_RING=1MB"}, {"LCTTRACE_RING=1MB", "LCTTRACE_MODE=all"}} {
		out := Run(t, dir, append(setting, filepath.Join(dir, "sync.test"), "-test.v", "-test.short")...).Out
		passed := regexp.MustCompile(`--- PASS: Test(Mutex|MutexMisuse|MutexFairness|ParallelReaders|RWMutex|RLocker) `)
		Equal(t, "tests that passed", len(passed.FindAllString(out, -1)), 6)
	}
}
