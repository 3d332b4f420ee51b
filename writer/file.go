package writer

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A File says where a stream is stored and how much of it is kept.
type File struct {
	// Path is the file being written; %p in it stands for the process ID.
	// Earlier files, a previous run's too, get the time added to their name.
	Path string

	RotateSize int64         // bytes after which a new file is begun
	RotateAge  time.Duration // likewise
	MaxSize    int64         // bytes in all files, kept by deleting the oldest

	// If DumpOnly, the file gets only dumps of the chunks in memory: at the end,
	// and when a wait passes Trigger, at most once in TriggerEvery.
	DumpOnly              bool
	Trigger, TriggerEvery time.Duration
}

// AttachFile opens f and sends it the stream from now on.
func (w *Writer) AttachFile(f File) (*Output, error) {
	s := &fileSink{File: f}
	s.Path = strings.ReplaceAll(f.Path, "%p", strconv.Itoa(os.Getpid()))
	var err error
	s.Path, err = filepath.Abs(s.Path)
	if err != nil { // the program may change directory
		return nil, err
	}
	if err := s.open(); err != nil {
		return nil, err
	}
	if !f.DumpOnly {
		return w.attach(s, nil), nil
	}
	return w.attach(s, &trigger{threshold: w.buffers.Clock.Ticks(f.Trigger), every: f.TriggerEvery}), nil
}

type fileSink struct {
	File
	file    *os.File // nil between a rotation and the next chunk
	regular bool     // not a pipe or a device
	size    int64
	opened  time.Time
	last    *chunk // in this file
}

// open begins a new file at s.Path, without harm to one that is there.
func (s *fileSink) open() error {
	info, err := os.Stat(s.Path)
	s.regular = err != nil || info.Mode().IsRegular()
	if err == nil && s.regular {
		if inUse(s.Path) { // by a parent process, say
			s.Path = s.sibling(strconv.Itoa(os.Getpid()))
		}
		if err := s.setAside(); err != nil {
			return err
		}
	}
	s.file, err = os.OpenFile(s.Path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|openFlags, 0o644)
	if err != nil {
		return err
	}
	claim(s.file)
	s.size = 0
	s.opened = time.Now()
	s.last = nil
	s.prune()
	return nil
}

// sibling returns s.Path with a further element before its extension.
func (s *fileSink) sibling(element string) string {
	ext := filepath.Ext(s.Path)
	return strings.TrimSuffix(s.Path, ext) + "." + element + ext
}

const stampLayout = "20060102T150405.000000Z"

// setAside renames the file at s.Path after the time of its last write.
func (s *fileSink) setAside() error {
	info, err := os.Stat(s.Path)
	if err != nil || info.Size() == 0 {
		return nil //nolint:nilerr // There is nothing to keep.
	}
	for at := info.ModTime().UTC(); ; at = at.Add(time.Microsecond) {
		name := s.sibling(at.Format(stampLayout))
		if _, err := os.Lstat(name); err != nil {
			return os.Rename(s.Path, name)
		}
	}
}

func (s *fileSink) write(c *chunk) error {
	var err error
	if s.isDue(c) {
		err = s.rotate()
	}
	if e := s.append(c.data); e != nil {
		return e
	}
	s.last = c
	return err
}

// follow writes a chunk that comes after a dump. Such chunks rotate as a stream's do, so
// that an incident that never ends stays under the cap.
func (s *fileSink) follow(c *chunk, last bool) error {
	err := s.write(c)
	if last || s.MaxSize > 0 && s.size >= s.MaxSize/4 {
		return cmp.Or(err, s.rotate())
	}
	return err
}

// isDue reports whether c should begin a new file.
func (s *fileSink) isDue(c *chunk) bool {
	tooLarge := s.RotateSize > 0 && s.size+int64(len(c.data)) > s.RotateSize
	tooOld := s.RotateAge > 0 && time.Since(s.opened) >= s.RotateAge
	return !s.DumpOnly && s.last != nil && (tooLarge || tooOld)
}

// append writes all of data or, where it can, none.
func (s *fileSink) append(data []byte) error {
	if s.file == nil {
		if err := s.open(); err != nil {
			return err
		}
	}
	if _, err := s.file.Write(data); err != nil {
		if s.regular {
			err = errors.Join(err, s.file.Truncate(s.size))
		}
		return err
	}
	s.size += int64(len(data))
	return nil
}

func (s *fileSink) finish(last *chunk) error { return s.close(last.closing(false)) }

func (s *fileSink) close(marker []byte) error {
	err := s.append(marker)
	if s.file != nil {
		err = cmp.Or(err, s.file.Close())
		s.file = nil
	}
	return err
}

func (s *fileSink) rotate() error {
	if !s.regular || s.last == nil {
		return nil
	}
	err := cmp.Or(s.close(s.last.closing(!s.DumpOnly)), s.setAside())
	s.last = nil
	s.prune()
	return err
}

// prune deletes the oldest of the files set aside, until a full current file
// would fit under the cap. It spares the newest.
func (s *fileSink) prune() {
	if s.MaxSize == 0 {
		return
	}
	entries, _ := os.ReadDir(filepath.Dir(s.Path)) // sorted by name, and so by time
	total := s.RotateSize
	newest := true
	for i := len(entries) - 1; i >= 0; i-- {
		if info, err := entries[i].Info(); err == nil && s.wasSetAside(info.Name()) {
			total += info.Size()
			if total > s.MaxSize && !newest {
				_ = os.Remove(filepath.Join(filepath.Dir(s.Path), info.Name())) // tried again next time
			}
			newest = false
		}
	}
}

func (s *fileSink) wasSetAside(name string) bool {
	stem := strings.TrimSuffix(name, filepath.Ext(s.Path))
	stamp := stem[max(0, len(stem)-len(stampLayout)):]
	_, err := time.Parse(stampLayout, stamp)
	return err == nil && name == filepath.Base(s.sibling(stamp))
}
