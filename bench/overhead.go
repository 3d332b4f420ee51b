package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
)

// A variant is one build of the workloads under one tracer.
type variant struct {
	name   string
	build  build
	tracer string
}

// showsLoss reports whether v has a row in the table of lost events.
func (v variant) showsLoss() bool { return v.build == noEdit && v.tracer != "none" }

var (
	baseline  = variant{"sync", plain, "none"}
	control   = variant{"sync again (A/A)", plain, "none"}
	recording = variant{"lcttrace no-edit", noEdit, "lcttrace"}
	variants  = []variant{
		control,
		{"lcttrace idle", noEdit, "none"},
		{"lcttrace swapped", swapped, "lcttrace"},
		recording,
		{"lcttrace mode all", noEdit, "lcttrace-all"},
		{"mutex and block profiles", plain, "profiles"},
		{"runtime/trace", plain, "exectrace"},
		{"go-deadlock", deadlock, "none"},
	}

	microWorkloads = []string{"mutex", "rwmutex-read", "rwmutex-write"}
	tightWorkloads = []string{"tight", "tight-half", "brief"}
	realWorkloads  = []string{"bbolt", "lru", "nats", "http", "logrus", "go-cache"}
	queueWorkloads = []string{"channels", "idle-server"}
)

// A sample has the figures of one run, by name.
type sample map[string]float64

// A cell is one workload in one variant.
type cell struct {
	workload string
	variant  variant
}

// A comparison has a sample of each cell for each round.
type comparison struct {
	variants  []variant // but for the baseline
	workloads []string
	samples   map[cell][]sample
}

// readRounds is how many rounds have their traces read, to count lost events.
const readRounds = 3

// overhead runs every variant once in each round, in a new order and a new
// process, and compares it with plain sync in the same round.
func overhead() {
	c := &comparison{samples: map[cell][]sample{}}
	for _, v := range variants {
		if regexp.MustCompile(*among).MatchString(v.name) {
			c.variants = append(c.variants, v)
		}
	}
	for _, w := range slices.Concat(microWorkloads, tightWorkloads, realWorkloads, queueWorkloads, []string{"etcd"}) {
		if regexp.MustCompile(*only).MatchString(w) {
			c.workloads = append(c.workloads, w)
		}
	}
	for round := range *rounds {
		log.Printf("round %d of %d", round+1, *rounds)
		c.play(round)
	}
	c.printRatios("wall_ns")
	c.printRatios("cpu_ns")
	c.printOutput()
	c.printLoss()
}

func (c *comparison) play(round int) {
	all := append([]variant{baseline}, c.variants...)
	for _, w := range c.workloads {
		for _, i := range rand.Perm(len(all)) {
			v := all[i]
			inStandard := w == "http" || w == "etcd" || slices.Contains(queueWorkloads, w)
			if inStandard && swaps[v.build] != "" { // the standard library's locks cannot be swapped
				continue
			}
			layout := round
			if v == control { // the others have layouts of their own too
				layout++
			}
			key := cell{w, v}
			c.samples[key] = append(c.samples[key], measure(v.build.binary(w, layout), key, round < readRounds))
		}
	}
}

func measure(binary string, c cell, read bool) sample {
	// The warm-up lets the ticks slow down, and mode all fault in its buffers.
	times := []string{"-warm-up=400ms", "-for=400ms"}
	if c.variant.tracer != "lcttrace-all" && slices.Contains(microWorkloads, c.workload) {
		times = []string{"-warm-up=10ms", "-for=100ms"}
	}
	if c.workload == "etcd" {
		times = []string{"-warm-up=500ms", "-for=1s"}
	}
	s, trace := runWorkload(binary, c, times...)
	if read && c.variant.showsLoss() {
		totals := analyze(bytes.NewReader(trace))
		s["lost"] = float64(totals.Lost) / float64(max(1, totals.Lost+totals.Events))
	}
	return s
}

// runWorkload returns the figures that a run prints, and what its tracer wrote.
func runWorkload(binary string, c cell, flags ...string) (s sample, trace []byte) {
	path := filepath.Join(scratch, "trace")
	defer os.Remove(path)
	args := slices.Concat([]string{binary, "-tracer=" + c.variant.tracer, "-out=" + path}, flags)
	check(json.Unmarshal(output("", append(args, c.workload)...), &s))
	return s, must(os.ReadFile(path))
}

func mean(samples []sample, figure string) (mean float64) {
	for _, s := range samples {
		mean += s[figure] / float64(len(samples))
	}
	return mean
}

// printMeans prints a row of what spell makes of v's samples of each workload.
func (c *comparison) printMeans(v variant, spell func([]sample) string) {
	row := []string{v.name}
	for _, w := range c.workloads {
		row = append(row, spell(c.samples[cell{w, v}]))
	}
	printRow(row...)
}

func (c *comparison) printOutput() {
	printHead(append([]string{"bytes a second"}, c.workloads...)...)
	for _, v := range c.variants {
		if v.tracer == "exectrace" || v.tracer == "lcttrace" && v.build == noEdit {
			c.printMeans(v, func(runs []sample) string { return spell.Bytes(int64(mean(runs, "bytes_per_s"))) })
		}
	}
	fmt.Println()
}

func (c *comparison) printLoss() {
	printHead(append([]string{"events lost"}, c.workloads...)...)
	for _, v := range c.variants {
		if v.showsLoss() {
			c.printMeans(v, func(runs []sample) string {
				return fmt.Sprintf("%.1f%%", 100*mean(runs[:min(len(runs), readRounds)], "lost"))
			})
		}
	}
}

func (c *comparison) printRatios(figure string) {
	printHead(slices.Concat([]string{figure + " per operation"}, c.workloads, []string{"libraries together"})...)
	c.printMeans(baseline, func(runs []sample) string { return fmt.Sprintf("%.1f", mean(runs, figure)) })
	for _, v := range c.variants {
		row := []string{v.name}
		var libraries [][]float64
		for _, w := range c.workloads {
			logs := c.logRatios(cell{w, v}, figure)
			row = append(row, spellRatio(logs))
			if logs != nil && slices.Contains(realWorkloads, w) {
				libraries = append(libraries, logs)
			}
		}
		printRow(append(row, spellRatio(meanByRound(libraries)))...)
	}
	fmt.Println()
}

// logRatios returns, for each round, the logarithm of a figure's ratio to the baseline's.
func (c *comparison) logRatios(key cell, figure string) (logs []float64) {
	base := c.samples[cell{key.workload, baseline}]
	for round, s := range c.samples[key] {
		logs = append(logs, math.Log(s[figure]/base[round][figure]))
	}
	return logs
}

func meanByRound(series [][]float64) []float64 {
	if len(series) == 0 {
		return nil
	}
	means := make([]float64, len(series[0]))
	for _, values := range series {
		for round, value := range values {
			means[round] += value / float64(len(series))
		}
	}
	return means
}
