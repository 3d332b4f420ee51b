package main

import (
	"bytes"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
)

// A variant is one build of the workloads under one tracer.
type variant struct {
	name   string
	build  build
	tracer string
}

func (v variant) isOurs() bool { return strings.HasPrefix(v.tracer, "lcttrace") }

var (
	baseline  = variant{"sync", plain, "none"}
	recording = variant{"lcttrace no-edit", noEdit, "lcttrace"}

	// tracers are compared with themselves, turned off.
	tracers = []variant{
		{"none (A/A)", plain, "none"},
		recording,
		{"lcttrace swapped", swapped, "lcttrace"},
		{"lcttrace mode all", noEdit, "lcttrace-all"},
		{"mutex and block profiles", plain, "profiles"},
		{"runtime/trace", plain, "exectrace"},
	}

	// builds are compared with the baseline.
	builds = []variant{
		{"sync again (A/A)", plain, "none"},
		{"lcttrace no-edit", noEdit, "none"},
		{"lcttrace swapped", swapped, "none"},
		{"go-deadlock", deadlock, "none"},
	}

	realWorkloads = []string{"bbolt", "lru", "nats", "logrus", "go-cache"}
	allWorkloads  = slices.Concat(realWorkloads, []string{
		"etcd", "http", "parser",
		"proxy-small", "proxy-large", "esbuild-small", "esbuild-large", "ristretto-small", "ristretto-large",

		"mutex", "rwmutex-read", "rwmutex-write", "tight", "brief",
		"channels", "jobs", "semaphore", "reply", "done",
	})
)

// A cell is one workload in one variant.
type cell struct {
	workload string
	variant  variant
}

// isPossible is false where a swap would change nothing.
func (c cell) isPossible() bool {
	inStandard := []string{
		"etcd", "http", "parser", "proxy-small", "proxy-large", "channels", "jobs", "semaphore", "reply", "done",
	}
	return swaps[c.variant.build] == "" || !slices.Contains(inStandard, c.workload)
}

// A comparison has a sample of each cell for each layout. Its times are the logarithms of ratios.
type comparison struct {
	variants []variant
	samples  map[cell][]sample
}

// compare has measure take the samples of each workload, in each layout.
func compare(variants []variant, measure func(cells []cell, layout int) []sample) *comparison {
	c := &comparison{samples: map[cell][]sample{}}
	isLeftOut := func(v variant) bool { return !regexp.MustCompile(*among).MatchString(v.name) }
	c.variants = slices.DeleteFunc(slices.Clone(variants), isLeftOut)
	for layout := range *layouts {
		log.Printf("layout %d of %d", layout+1, *layouts)
		for _, w := range allWorkloads {
			var cells []cell
			for _, v := range c.variants {
				if key := (cell{w, v}); key.isPossible() && regexp.MustCompile(*only).MatchString(w) {
					cells = append(cells, key)
				}
			}
			if cells == nil {
				continue
			}
			for i, s := range measure(cells, layout) {
				c.samples[cells[i]] = append(c.samples[cells[i]], s)
			}
		}
	}
	return c
}

// A slice is so short that the machine's speed hardly changes from one to the next.
const sliceLength = "-for=20ms"

// onForOff slices are traced for each one that is not. The recorder's budgets go on while it is off, so
// they are a little wider than in earnest.
const onForOff = 3

// overhead measures what each tracer costs, by turning it on and off inside one process.
func overhead() {
	c := compare(tracers, func(cells []cell, layout int) (samples []sample) {
		for _, key := range cells {
			samples = append(samples, alternate(key, layout))
		}
		return samples
	})
	c.printRatios("Wall time", "wall_ns")
	c.printRatios("CPU time", "cpu_ns")
	c.printShares("Own measure", "own")
	c.printShares("Events lost", "lost")
	c.print("Output a second", func(v variant) bool { return v.isOurs() || v.tracer == "exectrace" },
		func(runs []sample) string {
			return spell.Bytes(int64(mean(runs, "bytes_per_s") * (1 + onForOff) / onForOff))
		})
}

func alternate(c cell, layout int) sample {
	warmUp := "-warm-up=50ms"
	if c.variant.isOurs() { // the first ticks are quick
		warmUp = "-warm-up=500ms"
	}
	p := startProcess(c, layout, warmUp, sliceLength)
	slices := map[setting][]sample{}
	for range *rounds {
		for _, i := range rand.Perm(1 + onForOff) {
			tracing := on
			if i == 0 {
				tracing = off
			}
			slices[tracing] = append(slices[tracing], p.slice(tracing))
		}
	}
	whole, trace := p.end()
	s := logRatios(slices[on], slices[off])
	s["bytes_per_s"] = whole["bytes_per_s"]
	if c.variant.isOurs() {
		totals := analyze(bytes.NewReader(trace))
		s["lost"] = float64(totals.Lost) / float64(max(1, totals.Lost+totals.Events))
		s["own"] = float64(totals.OwnCPU) / (whole["traced_cpu_ns"] - float64(totals.OwnCPU))
	}
	return s
}

// idle measures what each build costs while nothing is recorded. Their processes take turns.
func idle() {
	compare(builds, takeTurns).printRatios("Wall time", "wall_ns")
}

func takeTurns(cells []cell, layout int) (samples []sample) {
	processes := []*process{startProcess(cell{cells[0].workload, baseline}, layout, sliceLength)}
	for _, c := range cells {
		processes = append(processes, startProcess(c, layout+1, sliceLength)) // so that the control's differs too
	}
	slices := make([][]sample, len(processes))
	for range *rounds {
		for _, i := range rand.Perm(len(processes)) {
			slices[i] = append(slices[i], processes[i].slice(on))
		}
	}
	for i, p := range processes {
		p.end()
		samples = append(samples, logRatios(slices[i], slices[0]))
	}
	return samples[1:]
}

// logRatios compares the times for one operation in some slices with those in others.
func logRatios(slices, base []sample) sample {
	s := sample{"base_ns": mean(base, "wall_ns")}
	for _, figure := range []string{"wall_ns", "cpu_ns"} {
		s[figure] = meanLog(slices, figure) - meanLog(base, figure)
	}
	return s
}

func meanLog(samples []sample, figure string) (mean float64) {
	for _, s := range samples {
		mean += math.Log(s[figure]) / float64(len(samples))
	}
	return mean
}

func mean(samples []sample, figure string) (mean float64) {
	for _, s := range samples {
		mean += s[figure] / float64(len(samples))
	}
	return mean
}

// print prints a table with a column for each variant that fits. spell makes a cell of its samples.
func (c *comparison) print(title string, fits func(variant) bool, spell func([]sample) string) {
	variants := slices.DeleteFunc(slices.Clone(c.variants), func(v variant) bool { return !fits(v) })
	head := []string{title}
	for _, v := range variants {
		head = append(head, v.name)
	}
	printHead(head...)
	for _, w := range append(slices.Clone(allWorkloads), together) {
		row, isEmpty := []string{w}, true
		for _, v := range variants {
			text := "no swap"
			if runs := c.samplesOf(cell{w, v}); runs != nil {
				text, isEmpty = spell(runs), false
			}
			row = append(row, text)
		}
		if !isEmpty {
			printRow(row...)
		}
	}
	fmt.Println()
}

// together stands for the real workloads.
const together = "libraries together"

func (c *comparison) samplesOf(key cell) []sample {
	if key.workload != together {
		return c.samples[key]
	}
	var means []sample
	for layout := range *layouts {
		var runs []sample
		for _, w := range realWorkloads {
			if c.samples[cell{w, key.variant}] == nil {
				return nil
			}
			runs = append(runs, c.samples[cell{w, key.variant}][layout])
		}
		means = append(means, sample{})
		for figure := range runs[0] {
			means[layout][figure] = mean(runs, figure)
		}
	}
	return means
}

func (c *comparison) printRatios(title, figure string) {
	c.print(title, func(variant) bool { return true }, func(runs []sample) string {
		var logs []float64
		for _, s := range runs {
			logs = append(logs, s[figure])
		}
		return spellRatio(logs)
	})
}

func (c *comparison) printShares(title, figure string) {
	c.print(title, variant.isOurs, func(runs []sample) string { return fmt.Sprintf("%.1f%%", 100*mean(runs, figure)) })
}
