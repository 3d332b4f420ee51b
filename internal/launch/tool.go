package launch

import (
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
	command := self + " " + ToolCommand + " " + j.tools.Value(j.args, "toolexec")
	return instrument.NewFlag("toolexec", strings.TrimSpace(command)), err
}

func quotedSelf() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return instrument.Quote(self)
}

// Tool runs the tool that argv names, with any changes that [instrument.Intercept] has.
func Tool(argv []string) error {
	if len(argv) == 0 {
		return fmt.Errorf("%s is only for the go command to call", ToolCommand)
	}
	argv, err := instrument.Intercept(os.Getenv("TOOLEXEC_IMPORTPATH"), argv)
	if argv == nil || err != nil {
		return err
	}
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	return become(path, argv)
}
