// Package source reads lock names and lines from the code that a trace is of.
//
// It asks go/packages where packages are and type-checks only those that a lock
// operation leads to, so it compiles nothing and downloads nothing. It uses a
// file only if it can tell that the binary was built from it.
package source

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/names"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Finder finds source. The zero Finder looks where the trace says that the
// program was built, and otherwise in the current directory.
type Finder struct {
	Dir   string   // a directory in the program's module, given by the user
	Flags []string // for the go command
	Built int64    // when the program was built from Dir, if the caller did it

	// Stale is a file that was needed but may differ from what was compiled.
	Stale string

	builds map[buildKey]*build
}

type buildKey struct{ dir, platform, tags string }

// Resolve is a part of [names.Source].
func (f *Finder) Resolve(sites []names.Site) []names.Name {
	dirs := map[format.Process]string{}
	for _, s := range sites {
		dirs[s.Process] = cmp.Or(dirs[s.Process], homeOf(s.Process, s.Stack.Frames))
	}
	found := make([]names.Name, len(sites))
	// A name can lead to the caller's package, so loading takes a few rounds.
	for again := true; again; {
		for i, s := range sites {
			if !found[i].Declared {
				t := tracker{view: f.view(s.Process, dirs[s.Process]), frames: s.Stack.Frames}
				if s.Creator != nil {
					t.frames = slices.Concat(t.frames, s.Creator.Frames)
				}
				found[i] = t.operation()
			}
		}
		again = false
		for _, b := range f.builds {
			again = b.list() || again
		}
	}
	return found
}

// homeOf returns a directory of the program's main module, if frames show one
// that is on this machine.
func homeOf(p format.Process, frames []symbol.Frame) string {
	for _, f := range slices.Backward(frames) {
		inMain := f.Package == "main" || f.Module.Path != "" && strings.HasPrefix(p.Main, f.Module.Path)
		if _, err := os.Stat(f.File); inMain && filepath.IsAbs(f.File) && err == nil {
			return filepath.Dir(f.File)
		}
	}
	return ""
}

// A view is the source as it applies to one process.
type view struct {
	*build
	finder  *Finder
	process format.Process
}

func (f *Finder) view(p format.Process, home string) view {
	key := buildKey{cmp.Or(f.Dir, home), p.Platform, p.Tags}
	if f.builds[key] == nil {
		if f.builds == nil {
			f.builds = map[buildKey]*build{}
		}
		f.builds[key] = newBuild(key, f.Flags)
	}
	return view{f.builds[key], f, p}
}
