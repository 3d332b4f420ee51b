package instrument

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Toolchain is the user's Go toolchain and its shadow.
type Toolchain struct {
	// As "go env" gives them.
	GOROOT, GOVERSION, GOMODCACHE, GOFLAGS string
	GOOS, GOARCH, GOHOSTOS, GOHOSTARCH     string

	Shadow string
	Fresh  bool // the shadow was made just now, so nothing is compiled for it yet

	flags []Flag // in GOFLAGS
}

// findToolchain returns the one that the go command would use in dir.
func findToolchain(dir string) (*Toolchain, error) {
	cmd := exec.Command("go", "env", "-json",
		"GOROOT", "GOVERSION", "GOMODCACHE", "GOFLAGS", "GOOS", "GOARCH", "GOHOSTOS", "GOHOSTARCH")
	cmd.Dir = dir
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("running the go command: %w", err)
	}
	t := new(Toolchain)
	if err := json.Unmarshal(out, t); err != nil {
		return nil, fmt.Errorf("reading what go env prints: %w", err)
	}
	words, err := SplitQuoted(t.GOFLAGS)
	if err != nil {
		return nil, fmt.Errorf("GOFLAGS: %w", err)
	}
	for _, word := range words {
		if f, _, ok := CutFlag([]string{word}); ok {
			t.flags = append(t.flags, f)
		}
	}
	return t, nil
}

// Value returns what the go command will take as the value of a flag, from a or GOFLAGS.
func (t *Toolchain) Value(a Args, name string) string {
	return Args{Flags: slices.Concat(t.flags, a.Flags)}.Value(name)
}

// Runner returns the command that go run and go test would put before a program.
func (t *Toolchain) Runner(a Args) ([]string, error) {
	words, err := SplitQuoted(t.Value(a, "exec"))
	if err != nil {
		return nil, fmt.Errorf("-exec: %w", err)
	}
	if len(words) == 0 && (t.GOOS != t.GOHOSTOS || t.GOARCH != t.GOHOSTARCH) {
		if path, err := exec.LookPath("go_" + t.GOOS + "_" + t.GOARCH + "_exec"); err == nil {
			words = []string{path}
		}
	}
	return words, nil
}

// shadowEnv is what makes a go command the shadow's.
func (t *Toolchain) shadowEnv() []string { return []string{"GOROOT=" + t.Shadow, "GOTOOLCHAIN=local"} }

// ProgramEnv returns what go run and go test would add to a program's environment, with
// the directory first before all others on the PATH unless it is "". The patched
// runtime.GOROOT answers with LCTTRACE_GOROOT.
func (t *Toolchain) ProgramEnv(first string) []string {
	dirs := []string{first, filepath.Join(t.GOROOT, "bin"), os.Getenv("PATH")}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
	return []string{"PATH=" + strings.Join(dirs, string(filepath.ListSeparator)), "LCTTRACE_GOROOT=" + t.GOROOT}
}

// Overridden returns the names of the variables that [Toolchain.Command] sets.
func (t *Toolchain) Overridden() (names []string) {
	for _, setting := range t.shadowEnv() {
		name, _, _ := strings.Cut(setting, "=")
		names = append(names, name)
	}
	return names
}

// Command returns the go command of the shadow, to be run in dir.
func (t *Toolchain) Command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(t.Shadow, "bin", "go"), args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), t.shadowEnv()...)
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return cmd
}

// Unshadow returns the path that a file of the shadow has in the real GOROOT.
func (t *Toolchain) Unshadow(file string) string {
	if rest, ok := strings.CutPrefix(file, filepath.ToSlash(t.Shadow)+"/"); ok {
		return filepath.ToSlash(t.GOROOT) + "/" + rest
	}
	return file
}
