package record

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/rt"
)

// LaunchedEnv is set by lcttrace run and test, to say that the environment's
// recording is theirs.
const LaunchedEnv = "LCTTRACE_LAUNCHED"

// launchedInterval bounds what a launched program loses when it is killed.
const launchedInterval = 100 * time.Millisecond

// HTTPEnv holds the address for the HTTP endpoints.
const HTTPEnv = "LCTTRACE_HTTP"

// Auto starts recording if the environment asks for it. It never fails: a bad
// setting is a line on standard error.
func Auto() { autoOnce.Do(auto) }

var autoOnce sync.Once

func auto() {
	text := Environment()
	if rt.Hosted || text["out"] == "" && text["ring"] == "" && text["trigger"] == "" && os.Getenv(HTTPEnv) == "" {
		return
	}
	var err error
	if rt.Instrumented && os.Getenv(LaunchedEnv) != "" {
		err = own.start(&own.launcher, text, nil, launchedInterval)
	} else {
		err = own.Start(text, nil)
	}
	if bad, ok := errors.AsType[*SettingError](err); ok {
		bad.Name = EnvName(bad.Name)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "lcttrace: not recording: %v\n", err)
	}
}

// Exit finishes every recording. A patched runtime calls it as the program ends.
func Exit() {
	if err := cmp.Or(own.stop(&own.program), own.stop(&own.launcher)); err != nil {
		fmt.Fprintf(os.Stderr, "lcttrace: %v\n", err)
	}
}
