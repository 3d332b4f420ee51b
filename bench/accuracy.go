package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/reader"
)

// contests are the workloads that time their own waits and holds.
var contests = []string{
	"contest-3to1", "contest-9to1", "contest-3to1-two", "contest-rare",
	"contest-grid", "contest-tick", "contest-readers", "contest-3to1-10us", "contest-3to1-1ms",
	"cause-1us", "cause-1us-call-first", "cause-5us", "cause-20us", "cause-200us", "cause-2ms", "cause-10ms",
}

// An estimate is what a tool says of a contest, in nanoseconds of waiting.
type estimate struct {
	slow, fast, total float64
	longWaits         float64 // over 1 ms
}

func (v *estimate) charge(function string, nanos int64) {
	switch {
	case strings.HasSuffix(function, "slowHolder"):
		v.slow += float64(nanos)
	case strings.HasSuffix(function, "fastHolder"), strings.HasSuffix(function, "readSide.Unlock"):
		v.fast += float64(nanos)
	}
}

// chargeCause takes a system call or a sleep as the slow holder, and the rest as the fast one.
func (v *estimate) chargeCause(cause blame.Cause, nanos int64) {
	if cause == blame.Syscall || cause == blame.Sleeping {
		v.slow += float64(nanos)
	} else if cause != "" {
		v.fast += float64(nanos)
	}
}

// share is the slow holder's percentage of what the two caused.
func (v estimate) share() float64 { return 100 * v.slow / (v.slow + v.fast) }

func analyze(trace io.Reader, observers ...query.Observer) *query.Totals {
	a := query.New(query.Options{}, observers...)
	for r := reader.NewReader(trace); ; {
		c, err := r.Next()
		if errors.Is(err, io.EOF) {
			a.Finish()
			return a.Totals()
		}
		a.Add(must(c, err))
	}
}

func readTrace(data []byte) (v estimate) {
	totals := analyze(bytes.NewReader(data), query.Observer{Aspects: query.By("cause"), Wait: func(w *blame.Wait) {
		if w.Length > int64(time.Millisecond) {
			v.longWaits++
		}
		for _, s := range w.Shares {
			if strings.HasSuffix(s.Holder.Name(), "mixedHolder") {
				v.chargeCause(s.Cause.Cause, s.Nanos)
			}
			v.charge(s.Holder.Name(), s.Nanos)
		}
	}})
	v.total = float64(totals.Nanos)
	return v
}

func readMutexProfile(data []byte) (v estimate) {
	for _, s := range must(profile.ParseData(data)).Sample {
		for _, l := range s.Location {
			for _, line := range l.Line {
				if strings.HasSuffix(line.Function.Name, "Holder") {
					v.charge(line.Function.Name, s.Value[1])
				}
			}
		}
	}
	v.total = v.slow + v.fast
	return v
}

// accuracy compares what each tool says with what the goroutines timed in the same run.
func accuracy() {
	printHead("Contest", "Tool", "Timed share, %",
		"Error, points", "Worst run", "Total / timed", "Waits over 1 ms missed")
	for _, name := range contests {
		for _, v := range tracers {
			hasHolders := v.tracer == "lcttrace" || v.tracer == "profiles"
			judged := v == recording || hasHolders && !strings.HasPrefix(name, "cause")
			if judged && regexp.MustCompile(*only).MatchString(name) && regexp.MustCompile(*among).MatchString(v.name) {
				judge(cell{name, v})
			}
		}
	}
}

func judge(c cell) {
	var shares, errs, sizes, totals []float64
	var missed, long float64
	for range max(3, *rounds/6) {
		s, data := runWorkload(c.variant.build.binary(c.workload, 0), c, "-for=3s")
		timed := estimate{s["slow_ns"], s["fast_ns"], s["waited_ns"], s["long_waits"]}
		read := readTrace
		if c.variant.tracer == "profiles" {
			read = readMutexProfile
		}
		told := read(data)
		shares = append(shares, timed.share())
		errs = append(errs, told.share()-timed.share())
		sizes = append(sizes, math.Abs(told.share()-timed.share()))
		totals = append(totals, told.total/timed.total)
		missed += max(0, timed.longWaits-told.longWaits)
		long += timed.longWaits
	}
	misses := fmt.Sprintf("%.0f of %.0f", missed, long)
	if c.variant.tracer == "profiles" { // it has no single waits
		misses = "–"
	}
	share, _ := interval(shares)
	printRow(c.workload, c.variant.name, fmt.Sprintf("%.0f", share), spellMean("%.1f", errs),
		fmt.Sprintf("%.1f", slices.Max(sizes)), spellMean("%.3f", totals), misses)
}
