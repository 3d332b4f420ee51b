// Bench measures lcttrace and its peers. Run it from this directory:
//
//	go run . [flags] [overhead|idle|accuracy|gain|verdicts|disturbance|memory|reading|limits|setup|stdlib|soak]...
//
// It prints Markdown. Without an argument it measures overhead.
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

var (
	rounds  = flag.Int("rounds", 30, "interleaved rounds of each comparison, in each layout")
	layouts = flag.Int("layouts", 12, "orders of the functions in each build")
	only    = flag.String("only", "", "a pattern for the workloads that are measured")
	among   = flag.String("variants", "", "a pattern for the variants that are measured")

	scratch string
)

var measures = map[string]func(){
	"overhead": overhead, "idle": idle, "accuracy": accuracy, "memory": memory, "reading": reading,
	"limits": limits, "setup": setup, "stdlib": stdlib, "soak": soak,
	"gain": gain, "verdicts": verdicts, "disturbance": disturbance,
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	scratch = must(os.MkdirTemp("", "bench-"))
	defer os.RemoveAll(scratch)
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"overhead"}
	}
	for _, name := range names {
		if measures[name] == nil {
			log.Panicf("there is no measure %q", name)
		}
		measures[name]()
		fmt.Println()
	}
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	cmd.Stderr = os.Stderr
	return cmd
}

func output(dir string, args ...string) []byte { return must(command(dir, args...).Output()) }

// tool returns the path of a fresh build of lcttrace.
var tool = sync.OnceValue(func() string {
	path := filepath.Join(scratch, "lcttrace")
	output("..", "go", "build", "-o", path, "./cmd/lcttrace")
	return path
})

func printRow(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func printHead(cells ...string) {
	printRow(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

// interval returns the mean of samples, and the half-width of its 95% interval.
func interval(samples []float64) (mean, margin float64) {
	n := float64(len(samples))
	for _, s := range samples {
		mean += s / n
	}
	for _, s := range samples {
		margin += (s - mean) * (s - mean) / (n - 1) / n
	}
	const z = 1.96
	student := z + (z*z*z+z)/(4*(n-1)) + 2.82/((n-1)*(n-1)) // good to 1% from 5 samples up
	return mean, student * math.Sqrt(margin)
}

func spellMean(format string, samples []float64) string {
	mean, margin := interval(samples)
	return fmt.Sprintf(format+" ± "+format, mean, margin)
}

// spellRatio spells the geometric mean of the ratios whose logarithms are given.
func spellRatio(logs []float64) string {
	if logs == nil {
		return "–"
	}
	mean, margin := interval(logs)
	return fmt.Sprintf("%.3f ± %.3f", math.Exp(mean), math.Exp(mean+margin)-math.Exp(mean))
}
