package instrument

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"go/version"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/trace/temp"
)

// CacheEnv names a directory to use in place of the user's cache directory.
const CacheEnv = "LCTTRACE_CACHE"

// The language versions whose toolchains the edits were tried on.
const oldest, newest = "go1.26", "go1.27"

// A Store is one of the directories in which lcttrace keeps what it can make again.
type Store string

// The stores.
const (
	Shadows  Store = "goroots"
	Catalogs Store = "catalogs"
	Demo     Store = "demo"
)

// Dir returns the store's directory, which may not exist yet.
func (s Store) Dir() (string, error) {
	dir := os.Getenv(CacheEnv)
	if dir == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("%w: set %s", err, CacheEnv)
		}
		dir = filepath.Join(user, "lcttrace")
	}
	return filepath.Abs(filepath.Join(dir, string(s)))
}

// Clean empties every store, and returns where the shadows were.
func Clean() (dir string, err error) {
	for _, s := range []Store{Catalogs, Demo, Shadows} {
		dir, err = s.Dir()
		if err == nil {
			err = os.RemoveAll(dir)
		}
		if err != nil {
			return "", err
		}
	}
	_ = os.Remove(filepath.Dir(dir)) // unless it holds something else
	return dir, nil
}

// Prepare returns the toolchain that the go command would use in dir, with a
// shadow that is ready. It calls progress before any slow step.
func Prepare(dir string, progress func(string)) (*Toolchain, error) {
	t, err := findToolchain(dir)
	if err != nil {
		return nil, err
	}
	shadows, err := Shadows.Dir()
	if err != nil {
		return nil, err
	}
	if filepath.Dir(t.GOROOT) == shadows { // the user has pointed GOROOT at one
		t.Shadow = t.GOROOT
		return t, nil
	}
	release, _, _ := strings.Cut(t.GOVERSION, " ")
	files, err := shadowFiles(t.GOROOT)
	if lang := version.Lang(release); version.Compare(lang, oldest) < 0 || version.Compare(lang, newest) > 0 {
		err = fmt.Errorf("this lcttrace knows %s to %s", oldest, newest)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot instrument %s: %w. Swap the import instead: "+
			`import sync "github.com/lcttrace/lcttrace/contention"`, t.GOVERSION, err)
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q", t.GOROOT, t.GOVERSION)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(hash, "%q %d %s", name, len(files[name]), files[name])
	}
	t.Shadow = filepath.Join(shadows, fmt.Sprintf("%s-%x", version.Lang(release), hash.Sum(nil)[:8]))
	if _, err := os.Stat(t.Shadow); err == nil {
		return t, nil
	}
	progress("preparing an instrumented copy of " + t.GOVERSION + " (first run only)")
	t.Fresh = true
	return t, t.create(files)
}

func (t *Toolchain) create(files fileSet) error {
	if err := os.MkdirAll(filepath.Dir(t.Shadow), 0o777); err != nil {
		return err
	}
	tmp, err := os.MkdirTemp(filepath.Dir(t.Shadow), "partial-")
	if err != nil {
		return err
	}
	defer temp.Track(tmp).Remove()
	// Our files go first, so that none of them is ever a link.
	for name, text := range files {
		name = filepath.Join(tmp, "src", name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(name, text, 0o444); err != nil {
			return err
		}
	}
	for _, part := range []string{"VERSION", "go.env", "bin", "lib", "pkg", "src"} {
		if err := mirror(filepath.Join(t.GOROOT, part), filepath.Join(tmp, part)); err != nil {
			return err
		}
	}
	err = os.Rename(tmp, t.Shadow)
	if _, missing := os.Stat(t.Shadow); missing == nil {
		return nil // ours, or that of a command that came first
	}
	return err
}

// mirror links or copies a tree, but for the files that are there already. It
// follows symbolic links, which go:embed would refuse.
func mirror(from, to string) error {
	resolved, err := filepath.EvalSymlinks(from)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return filepath.WalkDir(resolved, func(name string, entry os.DirEntry, err error) error {
		target := to + name[len(resolved):]
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(target, 0o777)
		case entry.Type() == os.ModeSymlink:
			return mirror(name, target)
		case os.Link(name, target) == nil:
			return nil
		}
		if err := copyNew(name, target); !errors.Is(err, os.ErrExist) {
			return err
		}
		return nil
	})
}

func copyNew(from, to string) error {
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	info, err := src.Stat()
	if err != nil {
		return err
	}
	dst, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode())
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return cmp.Or(err, dst.Close())
}
