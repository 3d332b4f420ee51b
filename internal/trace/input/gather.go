package input

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/lcttrace/lcttrace/internal/trace/temp"
)

// maxKept files stay open between passes, so that a rotation cannot swap them.
const maxKept = 256

// gather adds the files that one argument stands for.
func (t *Trace) gather(arg string) error {
	if arg == "-" {
		return t.spool("standard input", t.options.Stdin)
	}
	if IsURL(arg) {
		body, err := Fetch(arg, "snapshot")
		if err != nil {
			return err
		}
		defer body.Close()
		return t.spool(arg, body)
	}
	info, err := os.Stat(arg)
	if err != nil {
		return fmt.Errorf("%s: %w", arg, err.(*os.PathError).Err) //nolint:errorlint // Stat returns no other type.
	}
	if info.IsDir() {
		return t.gatherDirectory(arg)
	}
	handle, err := os.Open(arg)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		defer handle.Close()
		return t.spool(arg, handle)
	}
	t.add(&file{name: arg, path: arg, kept: handle, size: info.Size()})
	return nil
}

func (t *Trace) gatherDirectory(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	before := len(t.files)
	for _, e := range entries {
		// A flight recorder's own file is empty until it stops.
		info, err := e.Info()
		isTrace := strings.HasSuffix(strings.TrimSuffix(e.Name(), ".gz"), ".lct")
		if err != nil || e.IsDir() || info.Size() == 0 || !isTrace {
			continue
		}
		if err := t.gather(filepath.Join(dir, e.Name())); err != nil {
			return err
		}
	}
	if len(t.files) == before {
		return fmt.Errorf("%s: no traces (*.lct or *.lct.gz) in this directory", dir)
	}
	return nil
}

func (t *Trace) add(f *file) {
	if len(t.files) >= maxKept && f.spool == nil {
		f.kept.Close()
		f.kept = nil
	}
	f.start = math.MaxInt64
	t.files = append(t.files, f)
	t.Size += f.size
}

// spool copies what can be read only once.
func (t *Trace) spool(name string, src io.Reader) error {
	tmp, err := os.CreateTemp("", "lcttrace-*.lct")
	if err != nil {
		return err
	}
	spool := temp.Track(tmp.Name())
	_ = os.Remove(tmp.Name()) // where an open file needs no name, even a kill leaves nothing
	size, err := io.Copy(tmp, src)
	t.add(&file{name: name, kept: tmp, spool: spool, size: size})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// IsURL reports whether arg is to be fetched.
func IsURL(arg string) bool {
	return strings.HasPrefix(arg, "http://") || strings.HasPrefix(arg, "https://")
}

// Fetch gets a URL. If it is only a server's address, or the handler's index, it
// gets the endpoint of that name.
func Fetch(url, endpoint string) (io.ReadCloser, error) {
	req, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	u := req.URL
	if u.Path == "" || u.Path == "/" {
		u.Path = "/debug/lcttrace/"
	}
	if strings.HasSuffix(u.Path, "/") || strings.HasSuffix(u.Path, "/lcttrace") {
		if u.Query().Has("seconds") {
			endpoint = "trace"
		}
		u.Path = strings.TrimSuffix(u.Path, "/") + "/" + endpoint
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		why, _ := io.ReadAll(io.LimitReader(resp.Body, 200))
		return nil, fmt.Errorf("%s: %s: %s", u.Redacted(), resp.Status, strings.TrimSpace(string(why)))
	}
	return resp.Body, nil
}
