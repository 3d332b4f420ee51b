package record

import (
	"cmp"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/process"
	"github.com/lcttrace/lcttrace/internal/record/rt"
)

// launchedInterval bounds what a launched program loses when it is killed.
const launchedInterval = 100 * time.Millisecond

// Auto starts recording if the environment asks for it. It never fails: a bad
// setting is a line on standard error.
func Auto() { autoOnce.Do(auto) }

var autoOnce sync.Once

func auto() {
	text := Environment()
	asked := text["out"] != "" || text["ring"] != "" || text["trigger"] != "" || os.Getenv(process.HTTPEnv) != ""
	if !asked {
		return
	}
	process.AdoptSettings()
	if rt.Hosted {
		return
	}
	var err error
	if rt.Instrumented && process.IsLaunched() {
		err = own.start(&own.launcher, text, nil, launchedInterval)
	} else {
		err = own.Start(text, nil)
	}
	if bad, ok := errors.AsType[*SettingError](err); ok {
		bad.Name = EnvName(bad.Name)
	}
	if err != nil {
		process.Warn("not recording: %v", err)
	}
}

// Started runs when every package has been initialised. A patched runtime calls it.
func Started() {
	omitsAny := false
	rt.Omissions(func(_, _, _ string) { omitsAny = true })
	if s := current(); s != nil && omitsAny { // a program that seems idle may write no further chunk
		s.writer.Flush()
	}
	if os.Getenv(process.HTTPEnv) != "" && !process.IsLaunched() && own.ShouldListen() {
		process.Warn(`%s needs a program from "lcttrace build --http"`, process.HTTPEnv)
	}
}

// Sync writes out what has been recorded. A patched runtime calls it before an exec. That may
// fail and return, so the recordings go on.
func Sync() {
	if !IsActive() || process.IsForked() {
		return
	}
	own.mu.Lock()
	defer own.mu.Unlock()
	for _, r := range []*recording{own.program, own.launcher} {
		if r == nil {
			continue
		}
		for _, o := range r.outputs {
			o.Sync()
		}
	}
}

// exitPatience is more than the outputs are given, and less than a user would mind.
const exitPatience = 3 * time.Second

// Exit finishes every recording. A patched runtime calls it as the program ends.
//
// Untraced, the program's other goroutines would stop here, so they are frozen. One
// of them may have something that an output needs, so the trace is not waited for long.
func Exit() {
	if !IsActive() || process.IsForked() {
		return
	}
	rt.Freeze()
	result := make(chan error, 1)
	rt.Go(func() { result <- cmp.Or(own.stop(&own.program), own.stop(&own.launcher)) })
	var err error
	select {
	case err = <-result:
	case <-time.After(exitPatience):
		err = errors.New("gave up on the end of the trace")
	}
	if err != nil {
		process.Warn("%v", err)
	}
}
