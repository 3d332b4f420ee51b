//go:build unix

package writer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/lcttrace/lcttrace/internal/record/process"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openSink(t *testing.T, f File) *fileSink {
	family, err := newFamily(f.Path)
	check(t, err)
	s := &fileSink{File: f, family: family}
	check(t, s.open())
	return s
}

func chunkOf(bytes int) *chunk { return &chunk{data: make([]byte, bytes), events: 7} }

func sizeOf(t *testing.T, pattern string) (bytes int64) {
	names, _ := filepath.Glob(pattern)
	for _, name := range names {
		info, err := os.Stat(name)
		check(t, err)
		bytes += info.Size()
	}
	return bytes
}

func TestWritersThatStartTogetherNeverShareAFile(t *testing.T) {
	for round := range 200 {
		path := filepath.Join(t.TempDir(), "app.lct")
		if round%2 == 1 {
			check(t, os.WriteFile(path, []byte("an earlier trace"), 0o666))
		}
		var files [2]*os.File
		var group sync.WaitGroup
		for i := range files {
			group.Go(func() { files[i], _ = createAt(path) })
		}
		group.Wait()
		if files[0] != nil && files[1] != nil {
			t.Fatalf("round %d: both have the file", round)
		}
		for _, file := range files {
			_ = file.Close()
		}
	}
}

func TestALinkIsFollowedAndStays(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "app.lct")
	check(t, os.Mkdir(filepath.Join(dir, "volume"), 0o777))
	check(t, os.Symlink("volume/real.lct", link))
	for range 2 {
		s := openSink(t, File{Path: link})
		check(t, s.write(chunkOf(1000)))
		check(t, s.file.Close())
	}
	target, _ := os.Readlink(link)
	if size := sizeOf(t, filepath.Join(dir, "volume/real*.lct")); target != "volume/real.lct" || size != 2000 {
		t.Errorf("the link leads to %q, and the volume has %d bytes", target, size)
	}
}

func TestTheCapCoversOtherProcessesAndNothingElse(t *testing.T) {
	for setting, other := range map[string]string{"app.lct": "app.pid%d.lct", "app-%p.lct": "app-%d.lct"} {
		dir := t.TempDir()
		for pid := range 50 {
			check(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf(other, pid)), make([]byte, 1000), 0o666))
		}
		check(t, os.WriteFile(filepath.Join(dir, "app.1.lct"), make([]byte, 100_000), 0o666))
		busy, err := os.Open(filepath.Join(dir, fmt.Sprintf(other, 0)))
		check(t, err)
		lockFile(busy)
		s := openSink(t, File{Path: filepath.Join(dir, setting), MaxSize: 10_000, RotateSize: 2000})
		if size := sizeOf(t, filepath.Join(dir, "*")); size != 100_000+1000+8000 || !isAtItsName(busy) {
			t.Errorf("%s: %d bytes are left", setting, size)
		}
		check(t, s.file.Close())
		check(t, busy.Close())
	}
}

func TestWritingResumesAndWhatWasLostIsCounted(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "traces")
	check(t, os.Mkdir(dir, 0o777))
	s := openSink(t, File{Path: filepath.Join(dir, "app.lct")})
	check(t, s.write(chunkOf(10)))
	before := process.Unwritten.Load()

	check(t, os.RemoveAll(dir))
	check(t, os.WriteFile(dir, nil, 0o666)) // so that it cannot be made anew
	for range 2 {
		if err := s.write(chunkOf(10)); err == nil || !strings.Contains(err.Error(), "not a directory") {
			t.Errorf("got the error %v", err)
		}
	}
	check(t, os.Remove(dir))
	check(t, s.write(chunkOf(100)))
	check(t, s.file.Close())
	if lost, size := process.Unwritten.Load()-before, sizeOf(t, s.Path); lost != 14 || size != 100 {
		t.Errorf("%d events were lost, and the new file has %d bytes", lost, size)
	}
}
