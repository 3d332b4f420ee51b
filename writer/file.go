package writer

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/lcttrace/lcttrace/internal/record/process"
)

// A File says where a stream is stored and how much of it is kept.
type File struct {
	// Path is the file being written; %p in it stands for the process ID.
	// Earlier files, a previous run's too, get the time added to their name.
	// A symbolic link is followed, and missing directories are made.
	Path string

	RotateSize int64         // bytes after which a new file is begun
	RotateAge  time.Duration // likewise
	MaxSize    int64         // bytes in the files of all processes, kept by deleting the oldest

	// If DumpOnly, the file gets only dumps of the chunks in memory: at the end,
	// and when a wait passes Trigger, at most once in TriggerEvery.
	DumpOnly              bool
	Trigger, TriggerEvery time.Duration
}

// AttachFile opens f and sends it the stream from now on.
func (w *Writer) AttachFile(f File) (*Output, error) {
	family, err := newFamily(f.Path)
	if err != nil {
		return nil, err
	}
	s := &fileSink{File: f, family: family}
	if err := s.open(); err != nil {
		return nil, err
	}
	if !f.DumpOnly {
		return w.attach(s, nil), nil
	}
	return w.attach(s, &trigger{threshold: w.buffers.Clock.Span(f.Trigger), every: f.TriggerEvery}), nil
}

type fileSink struct {
	File
	family  family
	file    *os.File // nil between a rotation and the next chunk
	regular bool     // not a pipe or a device
	size    int64
	opened  time.Time
	last    *chunk    // in this file
	failing bool      // the latest write has failed
	warned  time.Time // when standard error was last told
}

// open begins a new file, without harm to one that is there. It makes the directory if that is
// missing, unless it is the launcher's, which has been removed on purpose.
func (s *fileSink) open() (err error) {
	if !process.IsLaunchersFile(s.Path) {
		if err := os.MkdirAll(filepath.Dir(s.family.path), 0o777); err != nil {
			return err
		}
	}
	s.regular = isRegularOrMissing(s.family.path)
	if s.regular {
		s.file, err = s.family.create()
	} else {
		s.file, err = os.OpenFile(s.family.path, os.O_WRONLY|os.O_APPEND|openFlags, 0)
	}
	if err != nil {
		return err
	}
	s.size = 0
	s.opened = time.Now()
	s.last = nil
	s.prune()
	return nil
}

// leaveIfGone closes the file if somebody has removed it, or given it another name.
func (s *fileSink) leaveIfGone() {
	if s.file == nil || !s.regular || isAtItsName(s.file) {
		return
	}
	s.warn("%s is gone, so the trace goes on in a new file", s.file.Name())
	if s.last != nil {
		_, _ = s.file.Write(s.last.closing(true)) // for whoever has moved it
	}
	_ = s.file.Close()
	s.file = nil
	s.last = nil
}

// warnEvery keeps a disk that fills again and again from flooding standard error.
const warnEvery = time.Minute

func (s *fileSink) warn(format string, args ...any) {
	if !process.IsLaunchersFile(s.Path) && (s.warned.IsZero() || time.Since(s.warned) >= warnEvery) {
		s.warned = time.Now()
		process.Warn(format, args...)
	}
}

func (s *fileSink) write(c *chunk) error {
	s.leaveIfGone()
	var rotateErr error
	if s.isDue(c) {
		rotateErr = s.rotate()
	}
	if err := s.append(c.data); err != nil {
		s.lose(c.events)
		if !s.failing {
			s.warn("events are lost until the trace can be written again: %v", err)
		}
		s.failing = true
		return err
	}
	s.failing = false
	s.last = c
	return rotateErr
}

func (*fileSink) lose(events int) { process.Unwritten.Add(int64(events)) }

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
			_ = s.file.Truncate(s.size) // or else a reader skips the damage
		}
		return err
	}
	s.size += int64(len(data))
	return nil
}

func (s *fileSink) finish(last *chunk) error {
	err := s.append(last.closing(false))
	if s.file != nil {
		err = cmp.Or(err, s.file.Close())
		s.file = nil
	}
	s.prune()
	return err
}

func (s *fileSink) rotate() error {
	if !s.regular || s.last == nil {
		return nil
	}
	err := s.append(s.last.closing(!s.DumpOnly))
	err = cmp.Or(err, setAside(s.file))
	s.file = nil
	s.last = nil
	s.prune()
	return err
}

// prune makes room under the cap for this process's current file to grow to its full size.
func (s *fileSink) prune() {
	if s.MaxSize > 0 && s.regular {
		s.family.prune(s.MaxSize - s.RotateSize)
	}
}
