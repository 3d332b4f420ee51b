package names_test

import (
	"testing"

	"github.com/lcttrace/lcttrace/internal/names"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// source knows what two functions call their lock.
func source(sites []names.Site) (found []names.Name) {
	known := map[string]names.Name{
		"field":   {Class: "pkg.T.mu", Declared: true},
		"pointer": {Class: "pkg.User.lock"},
	}
	for _, s := range sites {
		found = append(found, known[s.Stack.Site.Name])
	}
	return found
}

func TestTheBestNameWins(t *testing.T) {
	const (
		often   = "0 contend lock=#1 g=1 stack=often\n0 contend lock=#1 g=2 stack=often\n"
		seldom  = "0 contend lock=#1 g=3 stack=a.seldom\n"
		release = "0 release lock=#1 g=4 stack=a.release\n"
		pointer = "0 release lock=#1 g=4 stack=pointer\n"
		field   = "0 release lock=#1 g=4 stack=field\n"
	)
	for _, c := range []struct{ name, trace, want string }{
		{"the program's own name", "0 contend lock=mine g=1 stack=field", "mine"},
		{"a declaration", often + pointer + field, "pkg.T.mu"},
		{"a declaration in a later chunk", "chunk\n" + often + "chunk\n" + field, "pkg.T.mu"},
		{"a pointer", often + pointer, "pkg.User.lock"},
		{"the usual locker", seldom + often + release, "often"},
		{"a locker before a releaser", release + seldom, "a.seldom"},
		{"a releaser", release, "a.release"},
		{"the first of equals", "0 contend lock=#1 g=1 stack=b\n0 contend lock=#1 g=2 stack=a", "a"},
		{"not sync's own function", "0 contend lock=#1 g=1 stack=sync.(*Once).doSlow,setUp", "setUp"},
		{"one for every sync.Map", "0 contend lock=#1 g=1 stack=internal/sync.(*HashTrieMap).Swap,f", "sync.Map"},
		{"nothing to go by", "0 enter lock=#1 g=1", ""},
	} {
		trace := Parse(t, c.trace)
		namer := names.Namer{Source: resolver(source)}
		Check(t, trace.Each(namer.Survey))
		Check(t, trace.Each(func(chunk *format.Chunk) {
			namer.Apply(chunk)
			for _, l := range chunk.Locks[1:] {
				Equal(t, c.name, l.Class, c.want)
			}
		}))
	}
}

// A resolver is a source that has only names.
type resolver func([]names.Site) []names.Name

func (r resolver) Resolve(sites []names.Site) []names.Name { return r(sites) }

func (resolver) Facts(format.Process, *symbol.Stack, int) []format.Claims { return nil }
