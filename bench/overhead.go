package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
)

// A variant is one build of the workloads under one tracer.
type variant struct{ name, build, tracer string }

// showsLoss reports whether v has a row in the table of lost events.
func (v variant) showsLoss() bool { return v.build == "no-edit" && v.tracer != "none" }

var variants = []variant{
	{"sync", "plain", "none"},
	{"sync again (A/A)", "plain", "none"},
	{"lcttrace idle", "no-edit", "none"},
	{"lcttrace swapped", "swapped", "lcttrace"},
	{"lcttrace no-edit", "no-edit", "lcttrace"},
	{"lcttrace mode all", "no-edit", "lcttrace-all"},
	{"mutex and block profiles", "plain", "profiles"},
	{"runtime/trace", "plain", "exectrace"},
	{"go-deadlock", "deadlock", "none"},
}

var (
	microWorkloads = []string{"mutex", "rwmutex-read", "rwmutex-write"}
	realWorkloads  = []string{"bbolt", "lru", "nats", "http"}
)

type sample map[string]float64

// readRounds is how many rounds have their traces read, to count lost events.
const readRounds = 5

// overhead runs every variant once in each round, in a new order and a new
// process, and compares it with plain sync in the same round.
func overhead() {
	chosen := slices.DeleteFunc(slices.Clone(variants), func(v variant) bool { return v != variants[0] && !regexp.MustCompile(*among).MatchString(v.name) })
	workloads := slices.DeleteFunc(slices.Concat(microWorkloads, []string{"tight"}, realWorkloads), func(w string) bool { return !regexp.MustCompile(*only).MatchString(w) })
	buildWorkloads()
	samples := map[[2]string][]sample{}
	for round := range *rounds {
		log.Printf("round %d of %d", round+1, *rounds)
		for _, w := range workloads {
			for _, i := range rand.Perm(len(chosen)) {
				// The standard library's locks cannot be swapped.
				if v := chosen[i]; w != "http" || v.build == "plain" || v.build == "no-edit" {
					samples[[2]string{w, v.name}] = append(samples[[2]string{w, v.name}], measure(v, w, round < readRounds))
				}
			}
		}
	}
	for _, figure := range []string{"wall_ns", "cpu_ns"} {
		printRatios(figure, chosen, workloads, samples)
	}
	printHead(append([]string{"bytes a second"}, workloads...)...)
	for _, v := range chosen {
		if v.tracer == "exectrace" || v.tracer == "lcttrace" && v.build == "no-edit" {
			printMeans(v.name, workloads, func(w string) string { return spell.Bytes(int64(mean(samples[[2]string{w, v.name}], "bytes_per_s"))) })
		}
	}
	fmt.Println()
	printHead(append([]string{"events lost"}, workloads...)...)
	for _, v := range chosen {
		if v.showsLoss() {
			printMeans(v.name, workloads, func(w string) string {
				runs := samples[[2]string{w, v.name}]
				return fmt.Sprintf("%.1f%%", 100*mean(runs[:min(len(runs), readRounds)], "lost"))
			})
		}
	}
}

func measure(v variant, workload string, read bool) (s sample) {
	warmUp, length := "-warm-up=100ms", "-for=400ms"
	if v.tracer == "lcttrace-all" {
		warmUp = "-warm-up=600ms" // to fault in its buffers
	} else if slices.Contains(microWorkloads, workload) {
		warmUp, length = "-warm-up=10ms", "-for=100ms"
	}
	trace := filepath.Join(scratch, "trace")
	defer os.Remove(trace)
	check(json.Unmarshal(output("", filepath.Join(scratch, v.build), "-tracer="+v.tracer, "-out="+trace, warmUp, length, workload), &s))
	if read && v.showsLoss() {
		totals := analyze(bytes.NewReader(must(os.ReadFile(trace))))
		s["lost"] = float64(totals.Lost) / float64(max(1, totals.Lost+totals.Events))
	}
	return s
}

func mean(samples []sample, figure string) (mean float64) {
	for _, s := range samples {
		mean += s[figure] / float64(len(samples))
	}
	return mean
}

func printMeans(name string, workloads []string, cell func(workload string) string) {
	cells := []string{name}
	for _, w := range workloads {
		cells = append(cells, cell(w))
	}
	printRow(cells...)
}

func printRatios(figure string, chosen []variant, workloads []string, samples map[[2]string][]sample) {
	const all = "real programs together"
	columns := append(slices.Clone(workloads), all)
	printHead(append([]string{figure + " per operation"}, columns...)...)
	printMeans("sync, in ns", columns, func(w string) string {
		if w == all {
			return ""
		}
		return fmt.Sprintf("%.1f", mean(samples[[2]string{w, "sync"}], figure))
	})
	for _, v := range chosen[1:] {
		overall, parts := make([]float64, *rounds), 0
		printMeans(v.name, columns, func(w string) string {
			var logs []float64
			for i, s := range samples[[2]string{w, v.name}] {
				logs = append(logs, math.Log(s[figure]/samples[[2]string{w, "sync"}][i][figure]))
			}
			if logs != nil && slices.Contains(realWorkloads, w) {
				parts++
				for i, l := range logs {
					overall[i] += (l - overall[i]) / float64(parts)
				}
			}
			if w == all && parts > 0 {
				logs = overall
			}
			if logs == nil {
				return "–"
			}
			return spellRatio(logs)
		})
	}
	fmt.Println()
}

func buildWorkloads() {
	output("", "go", "build", "-o", filepath.Join(scratch, "plain"), "./workload")
	output("", tool(), "build", "-o", filepath.Join(scratch, "no-edit"), "./workload")
	for name, pkg := range map[string]string{"swapped": "github.com/lcttrace/lcttrace/contention", "deadlock": "github.com/sasha-s/go-deadlock"} {
		dir := filepath.Join(scratch, name+"-source")
		check(os.CopyFS(filepath.Join(dir, "workload"), os.DirFS("workload")))
		for _, file := range []string{"go.mod", "go.sum"} {
			check(os.WriteFile(filepath.Join(dir, file), must(os.ReadFile(file)), 0o666))
		}
		output("", "go", "mod", "vendor", "-o", filepath.Join(dir, "vendor"))
		for _, tree := range []string{"workload", "vendor/go.etcd.io", "vendor/github.com/hashicorp", "vendor/github.com/nats-io"} {
			swap(filepath.Join(dir, tree), pkg)
		}
		output(dir, "go", "build", "-trimpath", "-o", filepath.Join(scratch, name), "./workload")
	}
}

var (
	lockType      = regexp.MustCompile(`(?m)^([^/\n]*?)\bsync\.((?:RW)?Mutex)\b`)
	packageClause = regexp.MustCompile(`(?m)^package \w+`)
)

// swap makes the Go files under dir use the locks of pkg.
func swap(dir, pkg string) {
	check(filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(name, ".go") {
			return err
		}
		text := string(must(os.ReadFile(name)))
		if !lockType.MatchString(text) {
			return nil
		}
		text = packageClause.ReplaceAllString(lockType.ReplaceAllString(text, "${1}swapped.$2"), `$0; import swapped "`+pkg+`"`)
		return os.WriteFile(name, []byte(text+"\nvar _ sync.Locker\n"), 0o666)
	}))
}
