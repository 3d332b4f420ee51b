package instrument

import (
	"bytes"
	"embed"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Source holds the packages that go into a shadow. The module's root sets it.
var Source fs.FS

//go:embed patches
var patches embed.FS

// home is the recorder's import path in a shadow. The underscore keeps it out of
// the pattern "std", and has it initialised before the program's packages.
const home = "_lcttrace/"

// A fileSet is what a shadow has in place of the original, by path below src.
type fileSet map[string][]byte

var transplant = strings.NewReplacer(
	"github.com/lcttrace/lcttrace/", home,
	"github.com/google/pprof/profile", home+"internal/profile",
	"sync.Mutex", "sync.PlainMutex",
	"sync.RWMutex", "sync.PlainRWMutex",
	"//go:build lcttrace_goroot\n", "\n",
)

func importing(pkg, link string) []byte {
	return []byte("package " + pkg + "\n\nimport _ \"" + home + link + "\"\n")
}

// shadowFiles returns all that differs in a shadow of the GOROOT at root.
func shadowFiles(root string) (fileSet, error) {
	// No overlay reaches a test's main package, or one that is built for coverage.
	// Each of those imports one of these.
	files := fileSet{
		"testing/internal/testdeps/lcttrace.go": importing("testdeps", "link"),
		"runtime/coverage/lcttrace.go":          importing("coverage", "link"),
	}
	for _, pkg := range []string{"runtime", "sync", home + "hooks", home + "link", home + "linkhttp"} {
		text, err := patches.ReadFile("patches/" + strings.TrimPrefix(pkg, home) + ".go.txt")
		if err != nil {
			return nil, err
		}
		files[pkg+"/lcttrace.go"] = []byte(transplant.Replace(string(text)))
	}
	if err := files.transplant(Source, home); err != nil {
		return nil, err
	}
	// Every toolchain has a copy of the package that writes profiles. Without it
	// only --http fails.
	_ = files.transplant(os.DirFS(filepath.Join(root, "src/cmd/vendor/github.com/google/pprof/profile")), home+"internal/profile")
	return files, applyEdits(root, files)
}

func (files fileSet) transplant(from fs.FS, to string) error {
	return fs.WalkDir(from, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(from, name)
		if !bytes.HasPrefix(text, []byte("//go:build !lcttrace_goroot")) {
			files[path.Join(to, name)] = []byte(transplant.Replace(string(text)))
		}
		return err
	})
}
