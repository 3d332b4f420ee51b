package source

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/lcttrace/lcttrace/internal/record/catalog"
)

// catalogVersion changes when the same source would give other facts.
const catalogVersion = 2

// A Cataloguer gathers the facts of whole programs, for their binaries to carry.
type Cataloguer struct {
	Dir   string   // in which the go command runs
	Flags []string // for it
	Cache string   // a directory that keeps each package's facts

	view view
	keys map[*packages.Package]string
}

// Catalogs returns the catalog of each main package that patterns match, by its directory.
func (c *Cataloguer) Catalogs(patterns []string) (map[string]string, error) {
	b := newBuild(buildKey{dir: c.Dir}, c.Flags)
	b.config.Env = nil // the build is about to download what is missing anyway
	c.view = view{build: b, finder: new(Finder)}
	c.keys = map[*packages.Package]string{}
	roots, err := packages.Load(&b.config, patterns...)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(c.Cache, 0o777); err != nil {
		return nil, err
	}
	catalogs := map[string]string{}
	for _, root := range roots {
		if root.Name != "main" || len(root.GoFiles) == 0 {
			continue
		}
		var text strings.Builder
		for pkg := range packages.Postorder([]*packages.Package{root}) {
			text.Write(c.cached(pkg))
		}
		catalogs[filepath.Dir(root.GoFiles[0])] = text.String()
	}
	return catalogs, nil
}

// cached returns the facts of pkg, whose imports have had their turn.
func (c *Cataloguer) cached(pkg *packages.Package) []byte {
	if c.keys[pkg] == "" {
		c.keys[pkg] = c.key(pkg)
	}
	if pkg.Module == nil && pkg.Name != "main" && (lockless.MatchString(pkg.PkgPath) || pkg.PkgPath == "sync") {
		return nil
	}
	name := filepath.Join(c.Cache, c.keys[pkg])
	text, err := os.ReadFile(name)
	if err != nil {
		text = c.survey(pkg)
		partial := fmt.Sprintf("%s.%d", name, os.Getpid())
		if os.WriteFile(partial, text, 0o666) == nil { // a cache that fails costs only time
			_ = os.Rename(partial, name)
		}
	}
	return text
}

// key changes with the files of pkg, and with those of all that it imports.
func (c *Cataloguer) key(pkg *packages.Package) string {
	hash := sha256.New()
	fmt.Fprintln(hash, catalogVersion, pkg.PkgPath)
	for _, name := range pkg.GoFiles {
		if info, err := os.Stat(name); err == nil {
			fmt.Fprintln(hash, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	for _, path := range slices.Sorted(maps.Keys(pkg.Imports)) {
		fmt.Fprintln(hash, c.keys[pkg.Imports[path]])
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

func (c *Cataloguer) survey(pkg *packages.Package) (text []byte) {
	if pkg.Module == nil && pkg.Name != "main" && !slices.ContainsFunc(pkg.GoFiles, mentionsLock) {
		return nil
	}
	u := c.view.check(pkg, true)
	defer delete(c.view.units, unitKey{pkg.ID, true}) // or a large program's would not fit in memory
	path := pkg.PkgPath
	if pkg.Name == "main" {
		path = "main"
	}
	for _, name := range slices.Sorted(maps.Keys(u.files)) {
		text = catalog.Append(text, path, filepath.Base(name), c.view.factsOf(u, u.files[name]))
	}
	return text
}

func mentionsLock(name string) bool {
	text, _ := os.ReadFile(name) // the compiler will say what is wrong
	return bytes.Contains(text, []byte("sync."))
}
