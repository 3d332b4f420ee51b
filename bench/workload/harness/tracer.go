package harness

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"runtime/trace"

	"github.com/lcttrace/lcttrace/contention"
	"github.com/lcttrace/lcttrace/internal/record"
)

// A tracer is lcttrace or a peer.
type tracer struct {
	start, stop func()
	without     func(f func()) // calls f while a tracer that has been started does nothing
}

func tracerNamed(name string, out *os.File) tracer {
	switch name {
	case "lcttrace":
		return recorder(contention.Options{Writer: out})
	case "lcttrace-all":
		return recorder(contention.Options{Writer: out, Mode: contention.All})
	case "profiles":
		return profiles(out)
	case "exectrace":
		return executionTracer(out)
	case "none":
	default:
		Check(fmt.Errorf("unknown tracer %q", name))
	}
	return switched(func() {}, func() {})
}

// switched returns a tracer that is the same after a stop and a start.
func switched(start, stop func()) tracer {
	return tracer{start, stop, func(f func()) {
		stop()
		defer start()
		f()
	}}
}

// A recording is not started anew, since its first moments cost more than the rest.
func recorder(o contention.Options) tracer {
	return tracer{
		start: func() { Check(contention.Start(o)) },
		stop: func() {
			if err := contention.Stop(); err != nil {
				log.Print(err) // the trace counts what was lost
			}
		},
		without: record.Get().(record.Switch).Without,
	}
}

func profiles(out *os.File) tracer {
	setRate := func(rate int) {
		runtime.SetMutexProfileFraction(rate)
		runtime.SetBlockProfileRate(rate)
	}
	t := switched(func() { setRate(1) }, func() { setRate(0) })
	t.stop = func() { Check(pprof.Lookup("mutex").WriteTo(out, 0)) }
	return t
}

func executionTracer(out *os.File) tracer {
	buffered := bufio.NewWriter(out)
	return switched(func() { Check(trace.Start(buffered)) }, func() {
		trace.Stop()
		Check(buffered.Flush())
	})
}
