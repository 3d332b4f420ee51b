package tracetest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// Path returns the path of a file of this module.
func Path(name string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", name)
}

// Read returns a file's content.
func Read(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	Check(t, err)
	return data
}

// Write writes a file and its directories, and returns its path.
func Write[T ~string | ~[]byte](t testing.TB, dir, name string, content T) string {
	t.Helper()
	name = filepath.Join(dir, name)
	Check(t, os.MkdirAll(filepath.Dir(name), 0o777))
	Check(t, os.WriteFile(name, []byte(content), 0o666))
	return name
}

// Builds skips a test that runs the go command, under -short.
func Builds(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it builds programs")
	}
}

// Needs returns the path of a program. Without it the test is skipped, unless CI
// is set.
func Needs(t testing.TB, program string) string {
	t.Helper()
	Builds(t)
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("%s is not installed", program)
	}
	Check(t, err)
	return path
}

// A Result is what a program did.
type Result struct {
	Out, Err string
	Code     int
}

// Command prepares a program. Leading arguments of the form NAME=VALUE go into
// its environment.
func Command(dir string, args ...string) *exec.Cmd {
	env := []string{}
	for ; strings.Contains(args[0], "="); args = args[1:] {
		env = append(env, args[0])
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	return cmd
}

// Finish runs cmd to its end.
func Finish(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var out, errs bytes.Buffer
	cmd.Stdout = &out
	cmd.Stderr = &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return Result{out.String(), errs.String(), cmd.ProcessState.ExitCode()}
}

// Run runs a [Command] that must succeed.
func Run(t testing.TB, dir string, args ...string) Result {
	t.Helper()
	r := Finish(t, Command(dir, args...))
	if r.Code != 0 {
		t.Fatalf("%q: exit status %d\n%s%s", args, r.Code, r.Out, r.Err)
	}
	return r
}

// Build builds one of testdata/programs, and returns the executable.
func Build(t testing.TB, name string, flags ...string) string {
	t.Helper()
	return BuildIn(t, Program(t, name), flags...)
}

// BuildIn builds the package in dir, and returns the executable.
func BuildIn(t testing.TB, dir string, flags ...string) string {
	t.Helper()
	exe := filepath.Join(t.TempDir(), filepath.Base(dir))
	Run(t, dir, append([]string{"go", "build", "-o", exe}, flags...)...)
	return exe
}

const (
	self = "github.com/lcttrace/lcttrace"
	user = "example.com/user"
)

// Program copies one of testdata/programs into a module of its own, as a user's program
// would be, and returns its directory. The module requires only what the program imports,
// and has a copy of package park.
func Program(t testing.TB, name string) string {
	t.Helper()
	Builds(t)
	root := t.TempDir()
	dir := filepath.Join(root, name)
	Check(t, os.CopyFS(dir, os.DirFS(Path("testdata/programs/"+name))))
	Check(t, os.CopyFS(filepath.Join(root, "park"), os.DirFS(Path("internal/tracetest/park"))))
	var source []byte
	files, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	for _, file := range files {
		source = append(source, Read(t, file)...)
	}
	if bytes.Contains(source, []byte(self)) {
		requireSelf(t, root)
		return dir
	}
	mod := "module " + user + "\n\ngo 1.26.0\n"
	for _, required := range requirement.FindAllSubmatch(Read(t, Path("go.mod")), -1) {
		if bytes.Contains(source, required[1]) {
			mod += "require" + string(required[0]) + "\n"
		}
	}
	Write(t, root, "go.mod", mod)
	Write(t, root, "go.sum", Read(t, Path("go.sum")))
	return dir
}

// requirement matches a line in a require block of go.mod, and its module's path.
var requirement = regexp.MustCompile(`(?m)^\t(\S+) v\S+`)

// Module returns the directory of a new module that can import this one.
func Module(t testing.TB) string {
	t.Helper()
	Builds(t)
	dir := t.TempDir()
	requireSelf(t, dir)
	return dir
}

func requireSelf(t testing.TB, dir string) {
	Write(t, dir, "go.mod", strings.Replace(string(Read(t, Path("go.mod"))), self, user, 1))
	Write(t, dir, "go.sum", Read(t, Path("go.sum")))
	Run(t, dir, "go", "mod", "edit", "-require="+self+"@v0.0.0", "-replace="+self+"="+Path("."))
}
