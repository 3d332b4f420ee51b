//go:build !unix

package launch

import (
	"os"
	"os/exec"
)

var relayed = []os.Signal{os.Interrupt}

// adopt has nothing to do: the console interrupts every process that it has.
func adopt(*exec.Cmd) (forward func(os.Signal)) { return func(os.Signal) {} }

func exitOf(state *os.ProcessState) Exit { return Exit{Code: state.ExitCode()} }

// Repeat ends this process as the child ended.
func (e Exit) Repeat() { os.Exit(e.Code) }

// become runs the program at path, and ends as it does.
func become(path string, argv []string) error {
	cmd := exec.Command(path, argv[1:]...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	exit, err := newRelay().run(cmd)
	if err == nil {
		exit.Repeat()
	}
	return err
}
