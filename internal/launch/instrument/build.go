package instrument

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// linkFile is the name under which a main package gains its import of the recorder.
const linkFile = "lcttrace_link.go"

// SelectingFlags are the flags that bear on which files a package has.
var SelectingFlags = []string{"tags", "race", "msan", "asan", "mod", "modfile", "overlay"}

// ErrNotOurs begins the error for a program that is somebody else's, such as a tool.
var ErrNotOurs = errors.New("cannot add the recorder to")

// Mains returns the directories of the main packages among a's operands.
func (t *Toolchain) Mains(a Args) ([]string, error) {
	const advice = "clone the module and run it from there"
	if slices.ContainsFunc(a.Operands, hasVersion) {
		return nil, fmt.Errorf("%w a package@version: %s", ErrNotOurs, advice)
	}
	dirs, err := t.listMains(a, nil, a.Operands)
	for _, dir := range dirs {
		if strings.HasPrefix(dir, t.GOMODCACHE+string(filepath.Separator)) {
			return nil, fmt.Errorf("%w %s, which is in the module cache: %s", ErrNotOurs, dir, advice)
		}
	}
	return dirs, err
}

func hasVersion(operand string) bool { return strings.Contains(operand, "@") && !isPath(operand) }

func isPath(pattern string) bool { return filepath.IsAbs(pattern) || build.IsLocalImport(pattern) }

// listMains asks go list for the directories of the main packages that patterns match.
func (t *Toolchain) listMains(a Args, flags, patterns []string) (dirs []string, err error) {
	packages, err := list[struct{ Name, Dir string }](t, a, append(flags, "-find", "-json=Name,Dir"), patterns)
	for _, p := range packages {
		if p.Name == "main" {
			dirs = append(dirs, p.Dir)
		}
	}
	return dirs, err
}

// list returns what go list says of the packages that patterns match. flags must ask for JSON.
func list[Package any](t *Toolchain, a Args, flags, patterns []string) ([]Package, error) {
	verb := []string{"list", "-buildvcs=false"}
	cmd := t.Command(a.Dir, slices.Concat(verb, flags, a.Only(SelectingFlags...), []string{"--"}, patterns)...)
	cmd.Stdout = nil
	out, err := cmd.Output()
	if err != nil {
		return nil, err
	}
	var packages []Package
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p Package
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("reading what go list prints: %w", err)
		}
		packages = append(packages, p)
	}
	return packages, nil
}

// Build returns a go build command that links the recorder into the main
// packages in dirs and, if http, its endpoints too. It writes files in scratch.
// catalogs has, by directory, what each binary is to carry of its source.
func (t *Toolchain) Build(
	a Args, dirs []string, catalogs map[string]string, http bool, scratch string,
) (*exec.Cmd, error) {
	if mode := t.Value(a, "buildmode"); mode == "c-archive" || mode == "c-shared" {
		return nil, fmt.Errorf("-buildmode=%s: a C program ends without telling Go, so its trace would "+
			"never be finished. Swap the import, and call contention.Stop before the end", mode)
	}
	uncovered, err := t.uncovered(a, dirs)
	if err != nil {
		return nil, err
	}
	if http && len(uncovered) < len(dirs) {
		return nil, errors.New("the HTTP endpoints cannot be linked into a main package that is built for coverage")
	}
	link := "link"
	if http {
		link = "linkhttp"
	}
	sources := map[string]string{}
	for _, dir := range uncovered {
		sources[dir] = linkSource(home+link, catalogs[dir])
	}
	overlay, err := t.writeOverlay(a, sources, scratch)
	if err != nil {
		return nil, err
	}
	operands := a.Operands
	if len(uncovered) > 0 && namesFiles(a) { // spelled as the others are, or go refuses it
		operands = append(slices.Clip(operands), strings.TrimSuffix(operands[0], filepath.Base(operands[0]))+linkFile)
	}
	verb := []string{cmp.Or(a.Verb, "build"), "-overlay=" + overlay}
	args := slices.Concat(verb, a.Without("overlay"), []string{"--"}, operands)
	return t.Command(a.Dir, args...), nil
}

func namesFiles(a Args) bool { return len(a.Operands) > 0 && strings.HasSuffix(a.Operands[0], ".go") }

// uncovered returns those of the main packages in dirs that are not built for coverage.
// The others cannot take an overlay, and get the recorder with runtime/coverage.
func (t *Toolchain) uncovered(a Args, dirs []string) ([]string, error) {
	covers := false
	for _, f := range slices.Concat(t.flags, a.Flags) {
		switch f.Name {
		case "cover":
			covers, _ = strconv.ParseBool(f.Value) // go will refuse a bad one
		case "covermode", "coverpkg":
			covers = true
		}
	}
	if !covers {
		return dirs, nil
	}
	if t.Value(a, "coverpkg") == "" {
		return nil, nil
	}
	patterns := strings.Split(t.Value(a, "coverpkg"), ",")
	if slices.Contains(patterns, "all") || namesFiles(a) && slices.Contains(patterns, "command-line-arguments") {
		return nil, nil
	}
	if namesFiles(a) { // their package has no import path
		patterns = slices.DeleteFunc(patterns, func(p string) bool { return !isPath(p) })
	}
	if len(patterns) == 0 {
		return dirs, nil
	}
	covered, err := t.listMains(a, []string{"-e"}, patterns)
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return slices.Contains(covered, dir) }), err
}

// linkSource returns a file for a main package. It has no init function, which would
// change the numbers of the program's own.
func linkSource(link, catalog string) string {
	if catalog == "" {
		return fmt.Sprintf("package main\n\nimport _ %q\n", link)
	}
	return fmt.Sprintf("package main\n\nimport _lcttrace %q\n\nvar _ = _lcttrace.Catalog(%q)\n", link, catalog)
}

// writeOverlay writes the user's overlay, if any, with a file added to each directory
// that sources has. It returns the overlay's name.
func (t *Toolchain) writeOverlay(a Args, sources map[string]string, scratch string) (string, error) {
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	if name := t.Value(a, "overlay"); name != "" {
		if !filepath.IsAbs(name) {
			name = filepath.Join(a.Dir, name)
		}
		data, err := os.ReadFile(name)
		if err := cmp.Or(err, json.Unmarshal(data, &overlay)); err != nil {
			return "", fmt.Errorf("-overlay: %w", err)
		}
	}
	for dir, text := range sources {
		source := filepath.Join(scratch, fmt.Sprint(len(overlay.Replace), linkFile))
		if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
			return "", err
		}
		overlay.Replace[filepath.Join(dir, linkFile)] = source
	}
	data, err := json.Marshal(overlay)
	if err != nil {
		return "", err
	}
	name := filepath.Join(scratch, "overlay.json")
	return name, os.WriteFile(name, data, 0o600)
}
