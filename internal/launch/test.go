package launch

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/launch/instrument"
)

// go test gives a test binary its own environment, which is the shadow's. So it is told
// to start each one through this program, which puts the user's back. That also keeps it
// from replaying a cached result.
const (
	// ExecCommand as the first argument asks for [Exec].
	ExecCommand = "exec-test-binary"

	handoverEnv = "LCTTRACE_HANDOVER"
)

// A handover is what [Exec] has to know.
type handover struct {
	Unset  []string
	Set    []string // as NAME=value
	Runner []string // from the user's own -exec
}

// Test is go test, with the traces of all its test binaries merged.
func Test(args []string, o Options) (Result, error) {
	return start(instrument.ParseTestArgs(args), o, (*job).test)
}

func (j *job) test() (Result, error) {
	if err := j.checkRequests(j.args, []string{"-test"}, j.args.Packages); err != nil {
		return Result{}, err
	}
	h, err := j.handover()
	if err != nil {
		return Result{}, err
	}
	flag, setting, err := h.encode()
	if err != nil {
		return Result{}, err
	}
	tool, err := j.toolFlag()
	if err != nil {
		return Result{}, err
	}
	cmd := j.tools.Command(j.args.Dir, slices.Concat([]string{"test", flag}, tool.Words, j.args.Operands)...)
	cmd.Env = append(cmd.Env, handoverEnv+"="+setting)
	// A test binary may have died long before go test ended, unless they went together.
	return j.record(cmd, func(int) bool { return j.relay.interrupted })
}

func (j *job) handover() (handover, error) {
	runner, err := j.tools.Runner(j.args)
	h := handover{Set: j.tools.ProgramEnv(""), Runner: runner}
	for _, name := range j.tools.Overridden() {
		if value, ok := os.LookupEnv(name); ok {
			h.Set = append(h.Set, name+"="+value)
		} else {
			h.Unset = append(h.Unset, name)
		}
	}
	return h, err
}

// encode returns the -exec flag that makes go start programs through [Exec], and the value
// of handoverEnv that goes with it.
func (h handover) encode() (flag, setting string, err error) {
	quoted, err := quotedSelf()
	if err != nil {
		return "", "", err
	}
	data, err := json.Marshal(h)
	return "-exec=" + quoted + " " + ExecCommand, string(data), err
}

// Exec becomes the test binary that argv names. It returns only if it cannot.
func Exec(argv []string) error {
	var h handover
	if err := json.Unmarshal([]byte(os.Getenv(handoverEnv)), &h); err != nil || len(argv) == 0 {
		return fmt.Errorf("%s is only for lcttrace test to call", ExecCommand)
	}
	for _, name := range append(h.Unset, handoverEnv) {
		if err := os.Unsetenv(name); err != nil {
			return err
		}
	}
	for _, setting := range h.Set {
		name, value, _ := strings.Cut(setting, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	argv = slices.Concat(h.Runner, argv)
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	return become(path, argv)
}
