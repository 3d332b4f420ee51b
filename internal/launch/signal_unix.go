//go:build unix

package launch

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var relayed = []os.Signal{
	syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2,
}

// adopt prepares cmd, and returns a function that has it get a signal just once.
// At a terminal it shares our process group, and so hears the keyboard itself.
// Elsewhere it gets a group of its own, and hears only from us.
func adopt(cmd *exec.Cmd) (forward func(os.Signal)) {
	_, hasTerminal := inForeground()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !hasTerminal}
	dieWithParent(cmd.SysProcAttr)
	return func(s os.Signal) {
		if !hasTerminal {
			_ = syscall.Kill(-cmd.Process.Pid, s.(syscall.Signal)) // it may just have ended
		} else if front, _ := inForeground(); !front || s != syscall.SIGINT && s != syscall.SIGQUIT {
			_ = cmd.Process.Signal(s)
		}
	}
}

func inForeground() (front, hasTerminal bool) {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false, false
	}
	defer tty.Close()
	group, _ := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return group == own, true
}

func exitOf(state *os.ProcessState) Exit {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return KilledBy(status.Signal())
	}
	return Exit{Code: state.ExitCode()}
}

// Repeat ends this process as the child ended. Other signals than these would
// have Go print a traceback, and so give only their code.
func (e Exit) Repeat() {
	switch e.Signal {
	case syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL:
		signal.Reset(e.Signal)
		_ = syscall.Kill(os.Getpid(), e.Signal)
		time.Sleep(time.Second) // for another thread to take it
	default:
	}
	os.Exit(e.Code)
}

// become replaces this process with the program at path.
func become(path string, argv []string) error { return syscall.Exec(path, argv, os.Environ()) }
