package launch

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/lcttrace/lcttrace/internal/launch/instrument"
)

// ToolCommand as the first argument asks for [Tool].
const ToolCommand = "exec-tool"

// toolFlag returns the -toolexec flag that makes go run its tools through [Tool], and then
// through whatever the user has asked for.
func (j *job) toolFlag() (instrument.Flag, error) {
	self, err := quotedSelf()
	requests, badName := instrument.Quote(requestsFlag + strings.Join(j.Requests, ","))
	command := strings.Join([]string{self, ToolCommand, requests, j.tools.Value(j.args, "toolexec")}, " ")
	return instrument.NewFlag("toolexec", strings.TrimSpace(command)), cmp.Or(err, badName)
}

// requestsFlag begins the first argument of [Tool], which lists Options.Requests.
const requestsFlag = "-requests="

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

// checkRequests refuses a function that is to be a request, and that the packages lack. One command of many in a
// build may well lack it, so that gets only a warning. listFlags are for go list.
func (j *job) checkRequests(args instrument.Args, listFlags, packages []string) error {
	missing, err := j.tools.Missing(j.Requests, args, listFlags, packages)
	if err != nil || len(missing) == 0 {
		return err
	}
	err = fmt.Errorf("--request %s: the program has no such function outside the standard library; "+
		"name it as in main.handle or queue.(*Consumer).handle", missing[0])
	if j.isOneOfMany {
		j.Say("warning: " + err.Error())
		return nil
	}
	return err
}

func quotedSelf() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return instrument.Quote(self)
}

// Tool runs the tool that argv names after requestsFlag, with any changes that [instrument.Intercept] has.
func Tool(argv []string) error {
	if len(argv) < 2 || !strings.HasPrefix(argv[0], requestsFlag) {
		return fmt.Errorf("%s is only for the go command to call", ToolCommand)
	}
	requests := splitList(strings.TrimPrefix(argv[0], requestsFlag))
	argv, err := instrument.Intercept(os.Getenv("TOOLEXEC_IMPORTPATH"), requests, argv[1:])
	if argv == nil || err != nil {
		return err
	}
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	return become(path, argv)
}
