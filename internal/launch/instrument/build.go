package instrument

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// linkFile is the name under which a main package gains its import of the recorder.
const linkFile = "lcttrace_link.go"

// SelectingFlags are the flags that bear on which files a package has.
var SelectingFlags = []string{"tags", "race", "msan", "asan", "mod", "modfile", "overlay"}

// Mains returns the directories of the main packages among a's operands.
func (t *Toolchain) Mains(a Args) ([]string, error) {
	if slices.ContainsFunc(a.Operands, func(s string) bool { return strings.Contains(s, "@") && !filepath.IsAbs(s) && s[0] != '.' }) {
		return nil, errors.New("cannot add the recorder to a package@version: clone the module and run it from there")
	}
	list := slices.Concat([]string{"list", "-find", "-buildvcs=false", "-f", `{{if eq .Name "main"}}{{.Dir}}{{"\n"}}{{end}}`}, a.Only(SelectingFlags...), a.Operands)
	cmd := t.Command(a.Dir, list...)
	cmd.Stdout = nil
	out, err := cmd.Output()
	dirs := strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
	for _, dir := range dirs {
		if strings.HasPrefix(dir, t.GOMODCACHE+string(filepath.Separator)) {
			return nil, fmt.Errorf("cannot add the recorder to %s, which is in the module cache: clone the module and run it from there", dir)
		}
	}
	return dirs, err
}

// Build returns a go build command that links the recorder into the main
// packages in dirs and, if http, its endpoints too. It writes files in scratch.
func (t *Toolchain) Build(a Args, dirs []string, http bool, scratch string) (*exec.Cmd, error) {
	all := ParseArgs(strings.Fields(t.GOFLAGS))
	all.Flags = append(all.Flags, a.Flags...)
	if all.Value("cover") == "true" || all.Value("coverpkg") != "" || all.Value("covermode") != "" {
		if http {
			return nil, errors.New("the HTTP endpoints cannot be combined with coverage")
		}
		return t.Command(a.Dir, slices.Concat([]string{"build"}, a.Without(), a.Operands)...), nil
	}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	if name := all.Value("overlay"); name != "" {
		if !filepath.IsAbs(name) {
			name = filepath.Join(a.Dir, name)
		}
		data, err := os.ReadFile(name)
		if err = cmp.Or(err, json.Unmarshal(data, &overlay)); err != nil {
			return nil, fmt.Errorf("-overlay: %w", err)
		}
	}
	link, linkPath, overlayPath := "link", filepath.Join(scratch, linkFile), filepath.Join(scratch, "overlay.json")
	if http {
		link = "linkhttp"
	}
	operands := a.Operands
	for _, dir := range dirs {
		overlay.Replace[filepath.Join(dir, linkFile)] = linkPath
		if len(operands) > 0 && strings.HasSuffix(operands[0], ".go") { // spelled as the others are, or go refuses it
			operands = append(slices.Clip(operands), strings.TrimSuffix(operands[0], filepath.Base(operands[0]))+linkFile)
		}
	}
	data, err := json.Marshal(overlay)
	err = cmp.Or(err, os.WriteFile(overlayPath, data, 0o600), os.WriteFile(linkPath, importing("main", link), 0o600))
	return t.Command(a.Dir, slices.Concat([]string{"build", "-overlay=" + overlayPath}, a.Without("overlay"), operands)...), err
}
