// Package launch is lcttrace run, test and build: it starts the go command and
// the program, and gathers what they record into one trace.
package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/launch/instrument"
	"github.com/lcttrace/lcttrace/internal/record"
	"github.com/lcttrace/lcttrace/internal/trace/temp"
)

// Options say what to record.
type Options struct {
	Out      string
	Settings map[string]string // but for the file
	HTTP     bool              // link the HTTP endpoints
	Say      func(string)      // told of progress and damage
}

// A Result is how a program ended.
type Result struct {
	Exit
	Recorded bool // Options.Out was written
}

// A job is one command's toolchain and temporary files.
type job struct {
	Options
	tools   *instrument.Toolchain
	args    instrument.Args
	scratch string
	relay   *relay
	began   time.Time
}

func start(args instrument.Args, o Options, do func(*job) (Result, error)) (Result, error) {
	j := &job{Options: o, args: args, began: time.Now()}
	var err error
	if j.tools, err = instrument.Prepare(args.Dir, o.Say); err != nil {
		return Result{}, err
	}
	if j.tools.Fresh {
		o.Say("compiling the standard library for it, which takes a while")
	}
	if j.scratch, err = os.MkdirTemp("", "lcttrace-"); err != nil {
		return Result{}, err
	}
	defer temp.Track(j.scratch).Remove()
	j.relay = newRelay()
	defer j.relay.stop()
	return do(j)
}

// Build is go build, for programs that record when their environment says so.
func Build(args []string, o Options) (Result, error) {
	return start(instrument.ParseArgs(args), o, func(j *job) (Result, error) {
		exit, err := j.build(j.args, nil)
		return Result{Exit: exit}, err
	})
}

// build runs go build. amend, if not nil, first sees the main packages.
func (j *job) build(args instrument.Args, amend func(*instrument.Args, []string) error) (Exit, error) {
	mains, err := j.tools.Mains(args)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok { // go has said why
		return exitOf(failure.ProcessState), nil
	}
	if err == nil && amend != nil {
		err = amend(&args, mains)
	}
	if err != nil {
		return Exit{}, err
	}
	cmd, err := j.tools.Build(args, mains, j.HTTP, j.scratch)
	if err != nil {
		return Exit{}, err
	}
	return j.relay.run(cmd)
}

// Run is go run, but for ending with the program's own exit status.
func Run(args []string, o Options) (Result, error) {
	a := instrument.ParseArgs(args)
	if len(a.Operands) == 0 {
		return Result{}, errors.New(`no package to run: try "lcttrace run ."`)
	}
	n := max(1, slices.IndexFunc(append(slices.Clip(a.Operands), ""), func(s string) bool { return !strings.HasSuffix(s, ".go") }))
	argv := strings.Fields(a.Value("exec"))
	rest := a.Operands[n:]
	a.Operands = a.Operands[:n]
	a.Flags = slices.DeleteFunc(a.Flags, func(f instrument.Flag) bool { return f.Name == "exec" })
	return start(a, o, func(j *job) (Result, error) {
		bin := filepath.Join(j.scratch, "bin") + string(filepath.Separator)
		exit, err := j.build(a, func(a *instrument.Args, mains []string) error {
			if len(mains) != 1 {
				return fmt.Errorf("%s: want one main package, found %d", a.Operands[0], len(mains))
			}
			a.Flags = slices.Concat([]instrument.Flag{{Name: "buildvcs", Value: "false"}}, a.Flags, []instrument.Flag{{Name: "o", Value: bin}})
			return nil
		})
		built, _ := os.ReadDir(bin)
		if err != nil || exit != (Exit{}) || len(built) == 0 { // as after -n
			return Result{Exit: exit}, err
		}
		argv = slices.Concat(argv, []string{bin + built[0].Name()}, rest)
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = a.Dir, os.Stdout, os.Stderr
		cmd.Env = cmd.Environ()
		return j.record(cmd, func(pid int) bool { return pid == cmd.Process.Pid })
	})
}

// Test is go test, with the traces of all its test binaries merged.
func Test(args []string, o Options) (Result, error) {
	// Here flags may follow the packages. Only those that select files matter.
	var a instrument.Args
	if len(args) > 0 && strings.HasPrefix(strings.TrimLeft(args[0], "-")+"=", "C=") {
		a.Dir = instrument.ParseArgs(args).Dir
		args = args[min(len(args), 2-strings.Count(args[0], "=")):]
	}
	for i := 0; i < len(args) && args[i] != "-args"; i++ {
		if flags := instrument.ParseArgs(args[i:]).Flags; len(flags) > 0 {
			a.Flags = append(a.Flags, flags[0])
		}
	}
	return start(a, o, func(j *job) (Result, error) {
		cmd := j.tools.Command(a.Dir, append([]string{"test", "-count=1"}, args...)...)
		// A test binary may have died long before go test ended, unless they went together.
		return j.record(cmd, func(int) bool { return j.relay.interrupted })
	})
}

// record runs cmd and gathers the traces. lasted reports whether a process that
// did not finish its trace lived as long as cmd.
func (j *job) record(cmd *exec.Cmd, lasted func(pid int) bool) (Result, error) {
	dir := filepath.Join(j.scratch, "traces")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return Result{}, err
	}
	cmd.Stdin = os.Stdin
	for name, value := range j.Settings {
		cmd.Env = append(cmd.Env, record.EnvName(name)+"="+value)
	}
	cmd.Env = append(cmd.Env, record.LaunchedEnv+"=1", record.EnvName("out")+"="+filepath.Join(dir, "%p.lct"))
	exit, err := j.relay.run(cmd)
	if err != nil {
		return Result{}, err
	}
	j.relay.stop() // a further Ctrl-C is meant for us
	recorded, err := j.merge(dir, time.Now(), lasted)
	return Result{exit, recorded}, err
}
