package instrument

import (
	"embed"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Source holds the module's packages that go into a shadow. The module's root sets it.
var Source fs.FS

// goroot has the files that only a shadow has, laid out as they are below its src.
// One with the name of a file in Source takes its place.
//
//go:embed all:_goroot
var goroot embed.FS

const (
	module = "github.com/lcttrace/lcttrace/"

	// home takes the place of module in a shadow. The underscore keeps the recorder out
	// of the pattern "std", and has it initialised before the program's packages.
	home = "_lcttrace/"

	// The runtime imports this one. So it goes among the runtime's own packages, and gets the
	// runtime's atomics, which the race detector does not see.
	samplePackage = "internal/record/sample"
	sampleHome    = "internal/runtime/sample"

	// Every toolchain has a copy of the package that writes profiles.
	profilePackage = "github.com/google/pprof/profile"
	profileHome    = home + "internal/profile"
)

// A fileSet is what a shadow has in place of the original, by path below src.
type fileSet map[string][]byte

// shadowFiles returns all that differs in a shadow of the GOROOT at root.
func shadowFiles(root string) (fileSet, error) {
	files := fileSet{}
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		text, err := edited(root, name)
		if err != nil {
			return nil, err
		}
		files[name] = text
	}
	for _, choices := range movedEdits {
		name, text, err := moved(root, choices)
		if err != nil {
			return nil, err
		}
		files[name] = text
	}
	if err := files.add(Source, home); err != nil {
		return nil, err
	}
	// Without this package only --http fails.
	_ = files.add(os.DirFS(filepath.Join(root, "src/cmd/vendor", profilePackage)), profileHome)
	own, err := fs.Sub(goroot, "_goroot")
	if err != nil {
		return nil, err
	}
	return files, files.add(own, "")
}

// add puts the files of from, but for tests, below dir.
func (files fileSet) add(from fs.FS, dir string) error {
	return fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(from, name)
		if err == nil && strings.HasSuffix(name, ".go") {
			text, err = moveImports(name, text)
		}
		target := path.Join(dir, name)
		if path.Dir(name) == samplePackage {
			target = path.Join(sampleHome, path.Base(name))
		}
		files[target] = text
		return err
	})
}

// moveImports makes a Go file import the shadow's copies of packages. It changes nothing else.
func moveImports(name string, text []byte) ([]byte, error) {
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	for _, spec := range slices.Backward(file.Imports) {
		imported, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		from := int(spec.Path.Pos() - file.FileStart)
		to := int(spec.Path.End() - file.FileStart)
		text = slices.Replace(text, from, to, []byte(strconv.Quote(pathInShadow(name, imported)))...)
	}
	return text, nil
}

// pathInShadow returns what the file called name imports in a shadow, in place of imported.
func pathInShadow(name, imported string) string {
	if path.Dir(name) == samplePackage && imported == "sync/atomic" {
		return "internal/runtime/atomic"
	}
	if imported == module+samplePackage {
		return sampleHome
	}
	if rest, ok := strings.CutPrefix(imported, module); ok {
		return home + rest
	}
	if imported == profilePackage {
		return profileHome
	}
	return imported
}
