// Package process is the recorder's dealings with the process that it runs in: what the
// environment asks of it, and the few lines that it may write to standard error.
package process

import (
	"fmt"
	"hash/fnv"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
)

const (
	// HTTPEnv holds the address for the HTTP endpoints.
	HTTPEnv = "LCTTRACE_HTTP"

	// LaunchedEnv is set by lcttrace run and test, to say that the environment's
	// recording is theirs.
	LaunchedEnv = "LCTTRACE_LAUNCHED"

	// ownerEnv holds the ID of the first process that acted on the settings, and their hash.
	ownerEnv = "LCTTRACE_OWNER"
)

// IsLaunched reports whether lcttrace run or test has started the program.
func IsLaunched() bool { return launched }

// IsLaunchersFile reports whether path is the trace file that the launcher has asked for.
func IsLaunchersFile(path string) bool { return launched && path == firstOut }

// These are read at the start. Later the program may have changed its environment, and at the
// exit a frozen goroutine may have the lock on that.
var (
	launched = os.Getenv(LaunchedEnv) != ""
	firstOut = os.Getenv("LCTTRACE_OUT")
)

// IsForked reports whether this is the child of a raw fork. It has the recorder's memory and
// files, but none of its threads.
func IsForked() bool { return os.Getpid() != firstPID }

var firstPID = os.Getpid()

// Unwritten counts the events that were recorded, and that a file did not get.
var Unwritten atomic.Int64

// inherited says that the settings were meant for a parent process.
var inherited atomic.Bool

// AdoptSettings notes that this process acts on the settings in its environment, so that
// a child process can tell that it has only inherited them.
func AdoptSettings() {
	pid := strconv.Itoa(os.Getpid())
	settings := hashSettings()
	owner, ownerSettings, _ := strings.Cut(os.Getenv(ownerEnv), ":")
	if ownerSettings == settings {
		inherited.Store(owner != pid)
		return
	}
	_ = os.Setenv(ownerEnv, pid+":"+settings) // both are valid
}

func hashSettings() string {
	settings := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return !strings.HasPrefix(setting, "LCTTRACE_") || strings.HasPrefix(setting, ownerEnv+"=")
	})
	slices.Sort(settings)
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%q", settings)
	return strconv.FormatUint(hash.Sum64(), 36)
}

// Warn writes one line to standard error. A child that has inherited its settings stays
// silent, since its parent may be parsing its output.
//
// It avoids os.Stderr, which has a lock and ends the program if its pipe is broken.
func Warn(format string, args ...any) {
	if !inherited.Load() {
		_, _ = syscall.Write(syscall.Stderr, fmt.Appendf(nil, "lcttrace: "+format+"\n", args...))
	}
}
