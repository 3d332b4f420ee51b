package main

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
)

// disturbance measures the system calls that signals interrupt, and the pause that a look
// at 100,000 goroutines makes.
func disturbance() {
	swappedBinary := filepath.Join(scratch, "disturb-swapped")
	noEditBinary := filepath.Join(scratch, "disturb")
	output("", "go", "build", "-o", swappedBinary, "./disturb")
	output("", tool(), "build", "-o", noEditBinary, "./disturb")
	printHead("Build", "System calls", "Interrupted", "Stops of the world", "Longest", "Longest delay of a timer")
	for _, way := range []struct{ name, binary, out string }{
		{"untraced", swappedBinary, ""},
		{"swapped", swappedBinary, os.DevNull},
		{"no-edit", noEditBinary, os.DevNull},
	} {
		run := func(what string) (s sample) {
			cmd := command("", way.binary, what)
			cmd.Env = append(cmd.Environ(), "LCTTRACE_OUT="+way.out)
			check(json.Unmarshal(must(cmd.Output()), &s))
			return s
		}
		signals := run("signals")
		hang := run("hang")
		printRow(way.name, spell.Count(signals["calls"]), spell.Count(signals["interrupted"]),
			spell.Count(hang["stops"]), spell.Duration(int64(1e9*hang["longest_stop_s"])),
			spell.Duration(int64(hang["late_ns"])))
	}
}
