package main

import (
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"golang.org/x/tools/go/packages"

	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

const module = "github.com/lcttrace/lcttrace"

// An api has a line for each thing that a program or script can rely on.
type api struct {
	lines []string
	seen  map[*types.Named]bool
}

func (a *api) object(prefix string, o types.Object) {
	if !o.Exported() {
		return
	}
	line := prefix + types.ObjectString(o, (*types.Package).Name)
	if _, ok := o.(*types.TypeName); ok {
		line = "type " + o.Pkg().Name() + "." + o.Name()
	} else if c, ok := o.(*types.Const); ok {
		line += " = " + c.Val().String()
	}
	a.lines = append(a.lines, line)
	a.members(o.Type())
}

// members follows fields and aliases, also into internal packages.
func (a *api) members(t types.Type) {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || a.seen[named.Origin()] || named.Obj().Pkg() == nil ||
		!strings.HasPrefix(named.Obj().Pkg().Path(), module) {
		return
	}
	a.seen[named.Origin()] = true
	for m := range named.Methods() {
		a.object("", m)
	}
	if s, ok := named.Underlying().(*types.Struct); ok {
		for f := range s.Fields() {
			a.object(named.Obj().Pkg().Name()+"."+named.Obj().Name()+": ", f)
		}
	}
}

// TestAPI fails if anything released is gone, even under -update, and if anything
// new has not been listed.
func TestAPI(t *testing.T) {
	Builds(t)
	a := api{seen: map[*types.Named]bool{}}
	pkgs, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, module+"/contention/...",
		module+"/ids", module+"/metadata", module+"/reader", module+"/stackcache", module+"/writer")
	Check(t, err)
	for _, pkg := range pkgs {
		for _, name := range pkg.Types.Scope().Names() {
			a.object("", pkg.Types.Scope().Lookup(name))
		}
	}
	for _, cmd := range newRoot().Commands() {
		a.lines = append(a.lines, "lcttrace "+cmd.Name())
		cmd.Flags().VisitAll(func(f *pflag.Flag) { a.lines = append(a.lines, "lcttrace "+cmd.Name()+" --"+f.Name) })
	}
	name := Path("testdata/api.txt")
	released := strings.FieldsFunc(string(Read(t, name)), func(r rune) bool { return r == '\n' })
	for _, line := range released {
		if !slices.Contains(a.lines, line) {
			t.Errorf("released, and now gone: %s", line)
		}
	}
	slices.Sort(a.lines)
	if *update && !t.Failed() {
		Check(t, os.WriteFile(name, []byte(strings.Join(a.lines, "\n")+"\n"), 0o666))
		return
	}
	for _, line := range a.lines {
		if !slices.Contains(released, line) {
			t.Errorf("new, and a promise once -update lists it: %s", line)
		}
	}
}
