package launch

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/lcttrace/lcttrace/internal/trace/temp"
)

// An Exit is how a process ended. The zero Exit is success.
type Exit struct {
	Code   int // as a shell would give it
	Signal syscall.Signal
}

// KilledBy returns the Exit of a process that s has ended.
func KilledBy(s syscall.Signal) Exit { return Exit{128 + int(s), s} }

// A relay passes on to a child the signals that were meant for it.
type relay struct {
	signals     chan os.Signal
	interrupted bool
}

func newRelay() *relay {
	r := &relay{signals: make(chan os.Signal, 8)}
	temp.Defer(true)
	for _, s := range relayed {
		if !signal.Ignored(s) { // as under nohup, which the child must inherit
			signal.Notify(r.signals, s)
		}
	}
	return r
}

func (r *relay) stop() {
	signal.Stop(r.signals)
	temp.Defer(false)
}

// run runs cmd to its end. Only a failure to start it is an error.
func (r *relay) run(cmd *exec.Cmd) (Exit, error) {
	runtime.LockOSThread() // a child that is to die with us watches this thread
	defer runtime.UnlockOSThread()
	forward := adopt(cmd)
	if err := cmd.Start(); err != nil {
		return Exit{}, err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case s := <-r.signals:
			r.interrupted = true
			forward(s)
		case err := <-done:
			r.interrupted = r.interrupted || len(r.signals) > 0
			if cmd.ProcessState == nil {
				return Exit{}, err
			}
			return exitOf(cmd.ProcessState), nil
		}
	}
}
