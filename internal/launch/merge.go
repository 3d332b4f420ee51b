package launch

import (
	"cmp"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/launch/instrument"
	"github.com/lcttrace/lcttrace/internal/names"
	"github.com/lcttrace/lcttrace/internal/names/source"
	"github.com/lcttrace/lcttrace/internal/outfile"
	"github.com/lcttrace/lcttrace/internal/query/files"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/input"
)

// quietTime without a chunk means that nothing happened, not that it was lost:
// a launched program writes within a fraction of that.
const quietTime = 300 * time.Millisecond

// merge writes the traces in dir to j.Out, with their locks named. It reports
// whether there were any.
func (j *job) merge(dir string, ended time.Time, lasted func(pid int) bool) (bool, error) {
	entries, err := os.ReadDir(dir)
	if err != nil || !slices.ContainsFunc(entries, hasContent) {
		return false, err
	}
	sourceDir, err := filepath.Abs(j.args.Dir)
	if err != nil {
		return false, err
	}
	var finder names.Source
	if j.tools.Value(j.args, "overlay") == "" { // or the files on disk are not what was compiled
		flags := j.args.Only(instrument.SelectingFlags...)
		finder = &source.Finder{Dir: sourceDir, Flags: flags, Built: j.began.UnixNano()}
	}
	trace, err := files.Open([]string{dir}, input.Options{Warn: j.Say}, finder)
	if err != nil {
		return false, err
	}
	defer trace.Close()
	return true, outfile.Write(j.Out, func(w io.Writer) error {
		var buf []byte
		write := func(c *format.Chunk) error {
			buf = format.Append(buf[:0], c)
			_, err := w.Write(buf)
			return err
		}
		// A hang writes nothing, so a killed program's waits would stop short.
		ends := map[ids.Stream]*format.Chunk{}
		err := trace.Named(func(c *format.Chunk) error {
			for i := range c.Functions {
				c.Functions[i].File = j.tools.Unshadow(c.Functions[i].File)
			}
			end := ended.UnixNano() - c.Epoch
			delete(ends, c.Stream)
			if !c.Final && lasted(int(c.Process.PID)) && time.Duration(end-c.End) > quietTime {
				ends[c.Stream] = format.Closing(c.Header, len(c.Events), end, false)
			}
			return write(c)
		})
		for _, stream := range slices.Sorted(maps.Keys(ends)) {
			err = cmp.Or(err, write(ends[stream]))
		}
		return err
	})
}

func hasContent(e os.DirEntry) bool {
	info, err := e.Info()
	return err == nil && info.Size() > 0
}
