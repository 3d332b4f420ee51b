// Package launch is lcttrace run, test and build: it starts the go command and
// the program, and gathers what they record into one trace.
package launch

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/internal/launch/instrument"
	"github.com/lcttrace/lcttrace/internal/names/source"
	"github.com/lcttrace/lcttrace/internal/record"
	"github.com/lcttrace/lcttrace/internal/record/process"
	"github.com/lcttrace/lcttrace/internal/trace/temp"
)

// Options say what to record.
type Options struct {
	Out      string            // "" to leave recording to the program's environment
	Settings map[string]string // but for the file
	HTTP     bool              // link the HTTP endpoints
	Requests instrument.Functions
	Say      func(string) // told of progress and damage

	standIn     string // a directory to put first on the PATH of a program that is run
	isOneOfMany bool   // it is a go command inside lcttrace exec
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
	began := time.Now()
	tools, err := instrument.Prepare(args.Dir, o.Say)
	if err != nil {
		return Result{}, err
	}
	if tools.Fresh {
		o.Say("compiling the standard library for it, which takes a while")
	}
	scratch, err := os.MkdirTemp("", "lcttrace-")
	if err != nil {
		return Result{}, err
	}
	defer temp.Track(scratch).Remove()
	j := &job{Options: o, tools: tools, args: args, scratch: scratch, relay: newRelay(), began: began}
	defer j.relay.stop()
	return do(j)
}

// Build is go build, for programs that record when their environment says so.
func Build(args []string, o Options) (Result, error) { return compile("build", args, o) }

// compile is go build or go install.
func compile(verb string, args []string, o Options) (Result, error) {
	a := instrument.ParseArgs(args)
	a.Verb = verb
	return start(a, o, func(j *job) (Result, error) {
		exit, err := j.build(j.args, func([]string) error { return nil })
		return Result{Exit: exit}, err
	})
}

// build runs go build, if check accepts the directories of the main packages.
func (j *job) build(args instrument.Args, check func(mains []string) error) (Exit, error) {
	mains, err := j.tools.Mains(args)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok { // go has said why
		return exitOf(failure.ProcessState), nil
	}
	if err != nil {
		return Exit{}, err
	}
	if err := check(mains); err != nil {
		return Exit{}, err
	}
	if err := j.checkRequests(args, nil, args.Operands); err != nil {
		return Exit{}, err
	}
	tool, err := j.toolFlag()
	if err != nil {
		return Exit{}, err
	}
	args.Flags = append(slices.Clip(args.Flags), tool) // the last one counts
	cmd, err := j.tools.Build(args, mains, j.catalogs(args), j.HTTP, j.scratch)
	if err != nil {
		return Exit{}, err
	}
	return j.relay.run(cmd)
}

// catalogs returns what the source says of the locks of each main package. Without it a
// binary still works, and its locks are named when a trace is read.
func (j *job) catalogs(args instrument.Args) map[string]string {
	if j.tools.Value(args, "overlay") != "" { // the files on disk are not what is compiled
		return nil
	}
	cache, err := instrument.Catalogs.Dir()
	var catalogs map[string]string
	if err == nil {
		c := source.Cataloguer{Dir: args.Dir, Flags: args.Only(instrument.SelectingFlags...), Cache: cache}
		catalogs, err = c.Catalogs(args.Operands)
	}
	if err != nil {
		j.Say("warning: the binary will not carry the names of its locks: " + err.Error())
	}
	return catalogs
}

// record runs cmd and gathers the traces. lasted reports whether a process that
// did not finish its trace lived as long as cmd.
func (j *job) record(cmd *exec.Cmd, lasted func(pid int) bool) (Result, error) {
	cmd.Stdin = os.Stdin
	if j.Out == "" {
		exit, err := j.relay.run(cmd)
		return Result{Exit: exit}, err
	}
	dir := filepath.Join(j.scratch, "traces")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return Result{}, err
	}
	for name, value := range j.Settings {
		cmd.Env = append(cmd.Env, record.EnvName(name)+"="+value)
	}
	cmd.Env = append(cmd.Env, process.LaunchedEnv+"=1", record.EnvName("out")+"="+filepath.Join(dir, "%p.lct"))
	exit, err := j.relay.run(cmd)
	if err != nil {
		return Result{}, err
	}
	j.relay.stop() // a further Ctrl-C is meant for us
	recorded, err := j.merge(dir, time.Now(), lasted)
	return Result{exit, recorded}, err
}
