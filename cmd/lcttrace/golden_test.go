package main

import (
	"bytes"
	"encoding/json"
	"flag"

	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/tools/txtar"

	"github.com/lcttrace/lcttrace/internal/trace/format"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

var update = flag.Bool("update", false, "rewrite testdata/cli and testdata/api.txt")

// decode returns the JSON that a command prints of a trace.
func decode[T any](t *testing.T, trace Trace, args ...string) (result T) {
	t.Helper()
	Check(t, json.Unmarshal([]byte(call(trace, append(args, "--json", "-")...).Out), &result))
	return result
}

// call runs a command in this process.
func call(stdin []byte, args ...string) Result {
	var out, errs strings.Builder
	exit := execute(args, bytes.NewReader(stdin), &out, &errs)
	return Result{Out: out.String(), Err: errs.String(), Code: exit.Code}
}

// TestGolden plays each archive in testdata/cli. A section "$ ARGS" is a command
// and what it prints; NAME.lct is a trace in text form; any other is a file.
func TestGolden(t *testing.T) {
	names, err := filepath.Glob(Path("testdata/cli/*.txtar"))
	Check(t, err)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive := txtar.Parse(Read(t, name))
			t.Chdir(t.TempDir())
			for version := 1; version <= format.Version; version++ {
				name := fmt.Sprintf("v%d.lct", version)
				Write(t, ".", name, Read(t, Path("testdata/"+name)))
			}
			for i, f := range archive.Files {
				line, isCommand := strings.CutPrefix(f.Name, "$ ")
				switch {
				case isCommand:
					archive.Files[i].Data = play(t, line, string(f.Data))
				case strings.HasSuffix(f.Name, ".lct"):
					Write(t, ".", f.Name, Parse(t, string(f.Data)))
				default:
					Write(t, ".", f.Name, f.Data)
				}
			}
			if *update {
				Check(t, os.WriteFile(name, txtar.Format(archive), 0o666))
			}
		})
	}
}

func play(t *testing.T, line, want string) []byte {
	r := call(nil, strings.Fields(line)...)
	got := r.Out + r.Err
	if r.Code != 0 {
		got += fmt.Sprintf("exit status %d\n", r.Code)
	}
	if got != want && !*update {
		t.Errorf("lcttrace %s:\n%s\nwant:\n%s", line, got, want)
	}
	if strings.ContainsFunc(got, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		t.Errorf("lcttrace %s prints a control character", line)
	}
	if r.Code == exitTrouble && strings.Count(r.Err, "\n") != 1 {
		t.Errorf("lcttrace %s fails in other than one line", line)
	}
	forMachines := strings.Contains(line, "--json") ||
		strings.HasPrefix(line, "otlp") ||
		strings.HasPrefix(line, "csv") || strings.HasPrefix(line, "folded") || strings.HasPrefix(line, "dump")
	for printed := range strings.Lines(r.Out) {
		if utf8.RuneCountInString(printed) > 81 && !forMachines {
			t.Errorf("lcttrace %s prints a line over 80 columns: %s", line, printed)
		}
	}
	return []byte(got)
}
