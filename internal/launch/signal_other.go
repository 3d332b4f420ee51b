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
