package writer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A family is the files that one setting gives rise to, in any process. For app.lct:
//
//	app.lct                                    is being written
//	app.pid123.lct                             is that of a process that found app.lct in use
//	app.20260102T150405.000000Z.lct            has been set aside
//	app.pid123.20260102T150405.000000Z.lct     likewise
//
// A process holds a lock on the file that it writes, so the others leave that alone.
type family struct {
	path  string         // that this process would like to write
	names *regexp.Regexp // of all the members
}

const (
	stampLayout  = "20060102T150405.000000Z"
	stampPattern = `\.\d{8}T\d{6}\.\d{6}Z`

	// maxLinks is the longest chain of symbolic links that is followed.
	maxLinks = 40
)

func newFamily(setting string) (family, error) {
	// The path is made absolute because the program may change directory.
	given, err := filepath.Abs(strings.ReplaceAll(setting, "%p", strconv.Itoa(os.Getpid())))
	if err != nil {
		return family{}, err
	}
	path := followLinks(given)
	name := filepath.Base(setting)
	if path != given {
		name = filepath.Base(path)
	}
	pattern := func(text string) string {
		return strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(text, "\uFFFD")), "%p", `\d+`)
	}
	ext := filepath.Ext(name)
	names, err := regexp.Compile(fmt.Sprintf(`^%s(\.pid\d+)?(%s)?%s$`,
		pattern(strings.TrimSuffix(name, ext)), stampPattern, pattern(ext)))
	return family{path, names}, err
}

// followLinks returns the name of the file that path leads to, which need not exist yet.
// A pipe or a device keeps the name that was given, since it may have no other.
func followLinks(path string) string {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil || !isRegularOrMissing(path) {
			break
		}
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return path
}

func isRegularOrMissing(path string) bool {
	info, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular()
}

// withElement returns path with a further element before its extension.
func withElement(path, element string) string {
	ext := filepath.Ext(path)
	return strings.TrimSuffix(path, ext) + "." + element + ext
}

var errInUse = errors.New("another process is writing it")

// create returns a new, empty file that no other process writes.
func (f family) create() (*os.File, error) {
	file, err := createAt(f.path)
	if errors.Is(err, errInUse) {
		return createAt(withElement(f.path, "pid"+strconv.Itoa(os.Getpid())))
	}
	return file, err
}

// createAt sets aside a finished trace at path, and begins another.
func createAt(path string) (*os.File, error) {
	inUse := &fs.PathError{Op: "open", Path: path, Err: errInUse}
	if !isEmpty(path) {
		old, err := os.Open(path)
		if err != nil {
			return nil, cmp.Or(ignoring(err, fs.ErrNotExist), error(inUse))
		}
		if !lockFile(old) || !isAtItsName(old) {
			_ = old.Close()
			return nil, inUse
		}
		if err := setAside(old); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|openFlags, 0o644)
	if err != nil {
		return nil, err
	}
	if !lockFile(file) || !isAtItsName(file) || !isEmpty(path) {
		_ = file.Close()
		return nil, inUse
	}
	return file, nil
}

// ignoring returns err, unless it is target.
func ignoring(err, target error) error {
	if errors.Is(err, target) {
		return nil
	}
	return err
}

func isEmpty(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.Size() == 0
}

// isAtItsName reports whether the name by which file was opened still leads to it.
func isAtItsName(file *os.File) bool {
	opened, _ := file.Stat()
	named, _ := os.Stat(file.Name())
	return os.SameFile(opened, named)
}

// setAside closes a file that the caller has locked, and names it after its last write.
func setAside(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return cmp.Or(err, file.Close())
	}
	for at := info.ModTime().UTC(); ; at = at.Add(time.Microsecond) {
		name := withElement(file.Name(), at.Format(stampLayout))
		if _, err := os.Lstat(name); err != nil {
			return closeAndRename(file, name)
		}
	}
}

// prune deletes the oldest members until the finished ones fit in room bytes. It spares
// the newest of those.
func (f family) prune(room int64) {
	dir := filepath.Dir(f.path)
	entries, _ := os.ReadDir(dir) // it is tried again next time, as a removal is
	var finished []fs.FileInfo
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !f.names.MatchString(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Size() > 0 && !isLocked(filepath.Join(dir, info.Name())) {
			finished = append(finished, info)
		}
	}
	slices.SortFunc(finished, func(a, b fs.FileInfo) int {
		return cmp.Or(b.ModTime().Compare(a.ModTime()), cmp.Compare(b.Name(), a.Name()))
	})
	for i, info := range finished {
		room -= info.Size()
		if room < 0 && i > 0 {
			_ = os.Remove(filepath.Join(dir, info.Name()))
		}
	}
}

// isLocked reports whether a process is writing the file at path.
func isLocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return !lockFile(file)
}
