package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/lcttrace/lcttrace/internal/launch/instrument"
	"github.com/lcttrace/lcttrace/internal/trace/temp"
)

// lcttrace exec puts a link to this program first on the PATH, under the name go. That
// stands in for the go command: it builds as lcttrace does, and passes on the rest.

// standInEnv holds the directory of that link, and the other two have options.
const (
	standInEnv      = "LCTTRACE_EXEC"
	standInHTTP     = "LCTTRACE_EXEC_HTTP"
	standInRequests = "LCTTRACE_EXEC_REQUESTS"

	usedMark = "used"
)

// Command runs a command in which the go command is instrumented.
func Command(argv []string, o Options) (Result, error) {
	self, err := os.Executable()
	if err != nil {
		return Result{}, err
	}
	dir, err := os.MkdirTemp("", "lcttrace-")
	if err != nil {
		return Result{}, err
	}
	defer temp.Track(dir).Remove()
	goName := "go"
	if runtime.GOOS == "windows" {
		goName += ".exe"
	}
	leaveStandIn() // of an outer exec
	path := dir + string(filepath.ListSeparator) + os.Getenv("PATH")
	if err := cmp.Or(os.Symlink(self, filepath.Join(dir, goName)), os.Setenv("PATH", path)); err != nil {
		return Result{}, err
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(cmd.Environ(), standInEnv+"="+dir, standInHTTP+"="+strconv.FormatBool(o.HTTP))
	cmd.Env = append(cmd.Env, standInRequests+"="+strings.Join(o.Requests, ","))
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	relay := newRelay()
	defer relay.stop()
	exit, err := relay.run(cmd)
	if _, unused := os.Stat(filepath.Join(dir, usedMark)); err == nil && exit.Code == 0 && unused != nil {
		o.Say("warning: nothing was instrumented: the command built nothing, or did not look for go on the PATH")
	}
	return Result{Exit: exit}, err
}

// IsStandIn reports whether this program was started under a name that makes it the go command.
func IsStandIn(argv0 string) bool {
	return os.Getenv(standInEnv) != "" && strings.TrimSuffix(filepath.Base(argv0), ".exe") == "go"
}

// leaveStandIn takes the link off the PATH, so that go is the real one again.
func leaveStandIn() {
	isOurs := func(dir string) bool { return dir != "" && dir == os.Getenv(standInEnv) }
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), isOurs)
	_ = os.Setenv("PATH", strings.Join(path, string(filepath.ListSeparator))) // it was valid before
}

// StandIn does what go would with args. What it builds records only if its own environment
// says so, as what [Build] builds does.
func StandIn(args []string, say func(string)) (Result, error) {
	path := os.Getenv("PATH")
	leaveStandIn()
	verb, rest := cutVerb(args)
	o := Options{HTTP: os.Getenv(standInHTTP) == "true", Say: say, isOneOfMany: true}
	o.Requests = splitList(os.Getenv(standInRequests))
	var result Result
	err := instrument.ErrNotOurs
	switch verb {
	case "test":
		result, err = Test(rest, o)
	case "run":
		o.standIn = os.Getenv(standInEnv) // the program may be a build script
		result, err = Run(rest, o)
		if result.Code != 0 { // as go run does
			fmt.Fprintln(os.Stderr, "exit status", result.Code)
			result.Exit = Exit{Code: 1}
		}
	case "build", "install":
		result, err = compile(verb, rest, o)
	}
	if !errors.Is(err, instrument.ErrNotOurs) {
		_ = os.WriteFile(filepath.Join(os.Getenv(standInEnv), usedMark), nil, 0o600) // it is only for a warning
		return result, err
	}
	if verb == "run" {
		if args, err = runWithPath(rest, path); err != nil {
			return Result{}, err
		}
	}
	goCommand, err := exec.LookPath("go")
	if err != nil {
		return Result{}, err
	}
	return Result{}, become(goCommand, append([]string{goCommand}, args...))
}

// runWithPath returns the arguments of a go run whose program has the given PATH. Left to
// itself, go would put its own directory first, and a build tool would find the real go.
func runWithPath(args []string, path string) ([]string, error) {
	a := instrument.ParseArgs(args)
	runner, err := instrument.SplitQuoted(a.Value("exec"))
	if err != nil {
		return nil, fmt.Errorf("-exec: %w", err)
	}
	flag, setting, err := handover{Set: []string{"PATH=" + path}, Runner: runner}.encode()
	if err != nil {
		return nil, err
	}
	run := []string{"run"}
	if a.Dir != "" {
		run = append(run, "-C", a.Dir)
	}
	return slices.Concat(run, a.Without("exec"), []string{flag}, a.Operands), os.Setenv(handoverEnv, setting)
}

// cutVerb takes out the go command's subcommand, which -C may come before.
func cutVerb(args []string) (verb string, rest []string) {
	before := 0
	if f, _, ok := instrument.CutFlag(args); ok && f.Name == "C" {
		before = len(f.Words)
	}
	if before >= len(args) {
		return "", nil
	}
	return args[before], slices.Concat(args[:before], args[before+1:])
}
