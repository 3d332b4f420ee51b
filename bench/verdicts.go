package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// programs are the folders of the module in ./programs.
var programs = []string{"etcd", "nats", "tsdb", "esbuild", "leveldb", "pgzip"}

const verdictRuns = 5

// A conclusion is the verdict in the JSON of a report.
type conclusion struct {
	Kind    string
	Site    struct{ Function string }
	Speedup float64
}

// verdicts says what the reports conclude of programs that others wrote, healthy and troubled. It compares the speedup
// with what the advised change gains, untraced.
func verdicts() {
	printHead("Program", "Healthy", "Troubled", "Predicted", "Measured", "Predicted / measured")
	for _, name := range programs {
		if !regexp.MustCompile(*only).MatchString(name) {
			continue
		}
		plain, traced := filepath.Join(scratch, name), filepath.Join(scratch, name+"-traced")
		output("programs", "go", "build", "-o", plain, "./"+name)
		output("programs", tool(), "build", "-o", traced, "./"+name)
		speed := func(variant string) float64 {
			return must(strconv.ParseFloat(strings.TrimSpace(string(output("", plain, variant))), 64))
		}
		var healthy, troubled []conclusion
		var predicted, measured, errs []float64
		for range verdictRuns {
			v, real := verdictOn(traced, "troubled"), speed("mended")/speed("troubled")
			healthy = append(healthy, verdictOn(traced, "healthy"))
			troubled = append(troubled, v)
			measured = append(measured, math.Log(real))
			if v.Speedup > 0 {
				predicted = append(predicted, math.Log(v.Speedup))
				errs = append(errs, math.Log(v.Speedup/real))
			}
		}
		figures := []string{"none", spellRatio(measured), "none"}
		if len(predicted) > 1 {
			figures = []string{spellRatio(predicted), spellRatio(measured), spellRatio(errs)}
		}
		printRow(append([]string{name, spellVerdicts(healthy), spellVerdicts(troubled)}, figures...)...)
	}
}

func verdictOn(binary, variant string) conclusion {
	trace := filepath.Join(scratch, "verdict.lct")
	cmd := command("", binary, variant)
	cmd.Env = append(os.Environ(), "LCTTRACE_OUT="+trace)
	must(cmd.Output())
	var report struct{ Verdict conclusion }
	check(json.Unmarshal(output("", tool(), "report", "--json", trace), &report))
	check(os.Remove(trace))
	return report.Verdict
}

// spellVerdicts says how often each came.
func spellVerdicts(all []conclusion) string {
	counts := map[string]int{}
	for _, v := range all {
		counts[strings.TrimSpace(v.Kind+" "+v.Site.Function)]++
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("`%s` %d times", name, counts[name]))
	}
	return strings.Join(parts, "; ")
}
