package source

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/lcttrace/lcttrace/internal/record/catalog"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A build is the packages that one directory, platform and set of tags select.
type build struct {
	config    packages.Config
	files     *token.FileSet
	asked     map[query]bool
	wanted    []query
	listed    []*packages.Package
	units     map[unitKey]*unit
	revisions map[string]string
	listings  map[*types.Package]*packages.Package
	locking   map[*packages.Package]map[string]bool
}

type query struct {
	pattern string
	tests   bool
}

// A unit is a type-checked package.
type unit struct {
	*types.Package
	types.Info
	listing *packages.Package
	files   map[string]*ast.File
	decls   map[string]*ast.FuncDecl // by full name

	functions map[ast.Node]*function
	facts     map[string][]catalog.Span // by file
	loans     map[string][]string       // see loansOf; nil until it is needed
}

type unitKey struct {
	id     string
	bodies bool
}

func newBuild(key buildKey, flags []string) *build {
	env := append(os.Environ(), "GOPROXY=off")
	if goos, goarch, ok := strings.Cut(key.platform, "/"); ok {
		env = append(env, "GOOS="+goos, "GOARCH="+goarch)
	}
	if key.tags != "" {
		flags = append([]string{"-tags=" + key.tags}, flags...)
	}
	const mode = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule
	return &build{
		config:    packages.Config{Mode: mode, Dir: key.dir, Env: env, BuildFlags: flags},
		files:     token.NewFileSet(),
		asked:     map[query]bool{},
		units:     map[unitKey]*unit{},
		revisions: map[string]string{},
		listings:  map[*types.Package]*packages.Package{},
		locking:   map[*packages.Package]map[string]bool{},
	}
}

// importPath admits no flag, wildcard or relative path: a trace chooses these.
var (
	importPath = regexp.MustCompile(`^\w[\w~+-]*([./][\w~+-]+)*$`)
	version    = regexp.MustCompile(`@[^/]*`)
)

// locate returns the package and the trusted file of frame. If it knows of no
// such package it asks for it, and [build.list] may then find it.
func (v view) locate(frame symbol.Frame) (*packages.Package, string) {
	base := path.Base(frame.File)
	q := query{strings.TrimSuffix(frame.Package, "_test"), strings.HasSuffix(base, "_test.go")}
	byFile := q.pattern == "main" || q.pattern == "command-line-arguments"
	switch _, err := os.Stat(frame.File); {
	case !byFile:
	case err == nil && filepath.IsAbs(frame.File):
		q.pattern = "file=" + filepath.FromSlash(frame.File)
	case strings.HasPrefix(frame.File, "./"): // -trimpath, and files for arguments
		name, _ := filepath.Abs(filepath.Join(v.config.Dir, base))
		q.pattern = "file=" + name
	case filepath.IsAbs(frame.File):
		q.pattern = strings.TrimSuffix(v.process.Main, ".test")
	default:
		q.pattern = version.ReplaceAllString(path.Dir(frame.File), "")
	}
	for _, pkg := range v.listed {
		for _, name := range pkg.GoFiles {
			if filepath.Base(name) == base &&
				(strings.TrimSuffix(pkg.PkgPath, "_test") == q.pattern || "file="+name == q.pattern) {
				if !v.trusts(pkg, name, frame) {
					return nil, ""
				}
				return pkg, name
			}
		}
	}
	if !v.asked[q] && (byFile && strings.HasPrefix(q.pattern, "file=") || importPath.MatchString(q.pattern)) {
		v.asked[q] = true
		v.wanted = append(v.wanted, q)
	}
	return nil, ""
}

// list looks for the packages that are wanted, and reports whether any were.
func (b *build) list() bool {
	if len(b.wanted) == 0 {
		return false
	}
	var patterns []string
	config := b.config
	for _, q := range b.wanted {
		patterns = append(patterns, q.pattern)
		config.Tests = config.Tests || q.tests
	}
	b.wanted = nil
	roots, _ := packages.Load(&config, patterns...) // without source, locks keep their functions' names
	b.listed = slices.AppendSeq(b.listed, packages.Postorder(roots))
	return true
}

// check type-checks pkg as far as it can: an error elsewhere in it spoils no name.
func (b *build) check(pkg *packages.Package, bodies bool) *unit {
	key := unitKey{pkg.ID, bodies}
	if u := b.units[key]; u != nil {
		return u
	}
	u := &unit{
		Package:   types.NewPackage(pkg.PkgPath, pkg.Name),
		listing:   pkg,
		files:     map[string]*ast.File{},
		decls:     map[string]*ast.FuncDecl{},
		functions: map[ast.Node]*function{},
		facts:     map[string][]catalog.Span{},
	}
	b.units[key] = u
	u.Defs = map[*ast.Ident]types.Object{}
	if bodies {
		u.Uses = map[*ast.Ident]types.Object{}
		u.Selections = map[*ast.SelectorExpr]*types.Selection{}
		u.Types = map[ast.Expr]types.TypeAndValue{}
	} else {
		b.listings[u.Package] = pkg
	}
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		if file, _ := parser.ParseFile(b.files, name, nil, parser.SkipObjectResolution); file != nil {
			files = append(files, file)
			u.files[name] = file
		}
	}
	config := types.Config{
		IgnoreFuncBodies: !bodies,
		FakeImportC:      true,
		Error:            func(error) {},
		Importer:         importer{b, pkg},
	}
	_ = types.NewChecker(&config, b.files, u.Package, &u.Info).Files(files)
	for _, file := range files {
		for _, d := range file.Decls {
			if decl, ok := d.(*ast.FuncDecl); ok {
				if fn, ok := u.Defs[decl.Name].(*types.Func); ok {
					u.decls[fn.FullName()] = decl
				}
			}
		}
	}
	return u
}

type importer struct {
	*build
	from *packages.Package
}

// lockless matches the bulk of the standard library, which exports no lock.
var lockless = regexp.MustCompile(`^(runtime|syscall|unicode|reflect|math|vendor|internal|crypto/internal)($|/)`)

func (i importer) Import(path string) (*types.Package, error) {
	pkg := i.from.Imports[path]
	switch {
	case path == "unsafe":
		return types.Unsafe, nil
	case pkg == nil || pkg.Module == nil && lockless.MatchString(pkg.PkgPath):
		return nil, errors.ErrUnsupported
	}
	return i.check(pkg, false).Package, nil
}
