package input

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"regexp"

	"github.com/google/pprof/profile"
)

// maxProfile is the most that is unpacked just to say that a file is a profile.
const maxProfile = 16 << 20

var (
	executionTrace = regexp.MustCompile(`^go 1\.\d+ trace`)
	textTrace      = regexp.MustCompile(`(?m)^\x{FEFF}?\s*(chunk|\d\S* (contend|enter|release)) `)
)

// identify returns a better error than otherwise, if it knows what file is.
func identify(file *io.SectionReader, otherwise error) error {
	var content io.Reader = io.NewSectionReader(file, 0, file.Size())
	if unzipped, err := gzip.NewReader(file); err == nil {
		content = unzipped
	}
	buffered := bufio.NewReader(io.LimitReader(content, maxProfile))
	head, _ := buffered.Peek(1024)
	switch {
	case executionTrace.Match(head):
		return errors.New(`this is a Go execution trace: convert it with "lcttrace import"`)
	case textTrace.Match(head):
		return errors.New(`this is a trace in text form: convert it with "lcttrace undump"`)
	}
	data, _ := io.ReadAll(buffered)
	if p, err := profile.ParseUncompressed(data); err == nil && len(p.SampleType) > 0 {
		return errors.New(`this is a pprof profile, not a trace: open it with "go tool pprof"`)
	}
	return otherwise
}
