package source

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// trusts reports whether the file called name, in pkg, is the one from which
// frame was compiled. A binary has no hash of its source, so this goes by
// version where there is one, and otherwise by commit or by time.
func (v view) trusts(pkg *packages.Package, name string, frame symbol.Frame) bool {
	m := pkg.Module
	versioned := m != nil && !m.Main && cmp.Or(m.Replace, m).Version != ""
	if versioned && (v.finder.Built != 0 || filepath.ToSlash(name) == frame.File && strings.Contains(name, "@")) {
		return true // the module cache never changes
	}
	if frame.Module.Path == "std" {
		root := strings.TrimSuffix(filepath.ToSlash(filepath.Dir(name)),
			"/src/"+strings.TrimSuffix(frame.Package, "_test"))
		file, _ := os.ReadFile(filepath.Join(root, "VERSION"))
		have := strings.Fields(string(file))
		want := strings.Fields(v.process.Go)
		return len(have) > 0 && len(want) > 0 && have[0] == want[0]
	}
	if versioned {
		return cmp.Or(m.Replace, m).Version == frame.Module.Version
	}
	info, err := os.Stat(name)
	if err != nil {
		return false
	}
	// An older file elsewhere may be another checkout's.
	host, _ := os.Hostname()
	trimmedHere := !filepath.IsAbs(frame.File) && host == v.process.Host
	here := filepath.ToSlash(name) == frame.File || v.finder.Dir != "" || trimmedHere
	if here && info.ModTime().UnixNano() <= cmp.Or(v.finder.Built, v.process.Built) {
		return true
	}
	if v.process.Revision != "" && v.process.Revision == v.cleanRevision(name) {
		return true
	}
	v.finder.Stale = name
	return false
}

// cleanRevision returns the commit that is checked out, if name is as it has it.
func (b *build) cleanRevision(name string) string {
	revision, known := b.revisions[name]
	if !known {
		git := func(args ...string) string {
			out, _ := exec.Command("git", append([]string{"-C", filepath.Dir(name)}, args...)...).Output()
			return strings.TrimSpace(string(out))
		}
		blob := git("hash-object", "--", name)
		if blob != "" && blob == git("rev-parse", "HEAD:./"+filepath.Base(name)) {
			revision = git("rev-parse", "HEAD")
		}
		b.revisions[name] = revision
	}
	return revision
}
