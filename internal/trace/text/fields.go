package text

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// A field moves one value to and from text. The lists below serve both ways.
type field struct {
	name string
	show func() string // the whole word, or "" if the value goes without saying
	read func(string) error
}

func number[N ~uint32 | ~uint64 | ~int64](name string, n *N) field {
	f := required(name, n)
	show := f.show
	f.show = func() string {
		if *n == 0 {
			return ""
		}
		return show()
	}
	return f
}

// required is a number that is shown even when zero, since its default is not.
func required[N ~uint32 | ~uint64 | ~int64](name string, n *N) field {
	return field{
		name: name,
		show: func() string { return name + "=" + strconv.FormatUint(uint64(*n), 10) },
		read: func(s string) error {
			v, err := strconv.ParseUint(s, 10, 64)
			if d, notDuration := time.ParseDuration(s); notDuration == nil && d >= 0 {
				v = uint64(d)
				err = nil
			}
			*n = N(v)
			if err != nil || uint64(*n) != v {
				return fmt.Errorf("%s: %q is not a number in range", name, s)
			}
			return nil
		},
	}
}

func word(name string, s *string) field {
	return field{
		name: name,
		show: func() string {
			if *s == "" {
				return ""
			}
			return name + "=" + quote(*s)
		},
		read: func(v string) error { *s = v; return nil },
	}
}

func flag(name string, b *bool) field {
	return field{
		name: name,
		show: func() string {
			if *b {
				return name
			}
			return ""
		},
		read: func(v string) error {
			*b = true
			if v != "" {
				return fmt.Errorf("%s takes no value", name)
			}
			return nil
		},
	}
}

func chunkFields(h *format.Header) []field {
	return []field{
		required("stream", &h.Stream), required("index", &h.Index), required("before", &h.Before),
		required("start", &h.Start), required("end", &h.End), number("epoch", &h.Epoch), number("min-wait", &h.MinWait),
		flag("all", &h.All), flag("marker", &h.Marker), flag("final", &h.Final), flag("imported", &h.Imported),
		flag("rotated", &h.Rotated), flag("causes", &h.Causes), flag("facts", &h.HasFacts),
		flag("paths", &h.Paths), flag("graph", &h.Graph), flag("sleeps", &h.Sleeps),
		number("cpu", &h.Usage.CPU), number("overhead", &h.Usage.Overhead), number("cores", &h.Usage.Cores),
		flag("cpu-waits", &h.Usage.HasWaits), number("run-queue", &h.Usage.RunQueue),
		number("throttled", &h.Usage.Throttled), number("quota", &h.Usage.Quota), number("own", &h.Usage.Own),
	}
}

func processFields(p *format.Process) []field {
	return []field{
		word("name", &p.Name), number("pid", &p.PID), word("host", &p.Host), number("procs", &p.Procs),
		word("go", &p.Go), word("platform", &p.Platform), word("main", &p.Main), number("built", &p.Built),
		word("revision", &p.Revision), word("tags", &p.Tags), word("recorder", &p.Recorder),
		word("module", &p.Module),
	}
}

func cacheFields(s *format.CacheStats) []field {
	return []field{
		number("hits", &s.Hits), number("misses", &s.Misses), number("overflows", &s.Overflows),
		number("purged", &s.Purged), number("entries", &s.Entries), number("bytes", &s.Bytes),
	}
}

func omissionFields(o *format.Omission) []field {
	return []field{word("package", &o.Package), word("reason", &o.Reason)}
}

func lockFields(l *metadata.Lock) []field {
	return []field{
		required("object", &l.Object),
		number("monitor", &l.Monitor),
		word("class", &l.Class),
		word("function", &l.Function),
		flag("full", &l.Full),
	}
}

// A frame is a metadata.Frame with its references followed.
type frame struct {
	function, file, pkg string
	line                uint32
	module              metadata.Module
	facts               []format.Claims
}

func (f *frame) fields() []field {
	return []field{
		word("file", &f.file), number("line", &f.line), word("package", &f.pkg),
		word("module", &f.module.Path), word("version", &f.module.Version),
	}
}

func factFields(c *format.Claims) []field {
	return []field{word("class", &c.Class), number("since", &c.Since)}
}

// roleNames spells the roles of facts.
var roleNames = []string{
	format.Wraps:      "wraps",
	format.Operates:   "operates",
	format.Reaches:    "reaches",
	format.Inside:     "inside",
	format.Keeps:      "keeps",
	format.Uses:       "uses",
	format.Owns:       "owns",
	format.Reads:      "reads",
	format.LetsGo:     "lets-go",
	format.Confined:   "confined",
	format.ReleasedBy: "released-by",
	format.Defers:     "defers",
}

// An event is a format.Event with names in place of references.
type event struct {
	lock, goroutine, stack, text, holder string
	span, value                          int64
	waker                                ids.Goroutine
	flags                                [len(format.FlagNames)]bool
}

func (e *event) fields() []field {
	fields := []field{
		word("lock", &e.lock), word("g", &e.goroutine), word("stack", &e.stack), word("text", &e.text),
		number("span", &e.span), number("value", &e.value), word("holder", &e.holder), number("waker", &e.waker),
	}
	for i, name := range format.FlagNames {
		fields = append(fields, flag(name, &e.flags[i]))
	}
	return fields
}

const labelPrefix = "label:"

func quote(s string) string {
	quoted := strconv.Quote(s)
	if s == "" || len(quoted) != len(s)+2 || strings.ContainsAny(s, " =") || s[0] == '#' {
		return quoted
	}
	return s
}

// A token is a word, or a key with its value.
type token struct{ key, value string }

func tokenize(line string) (tokens []token, err error) {
	for {
		line = strings.TrimLeftFunc(line, unicode.IsSpace)
		if line == "" || line[0] == '#' {
			return tokens, nil
		}
		var t token
		t.key, line, err = cutWord(line)
		if err == nil && strings.HasPrefix(line, "=") {
			t.value, line, err = cutWord(line[1:])
		}
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, t)
	}
}

func cutWord(line string) (word, rest string, err error) {
	if strings.HasPrefix(line, `"`) {
		quoted, err := strconv.QuotedPrefix(line)
		if err != nil {
			return "", "", errors.New("bad quoted string")
		}
		word, _ = strconv.Unquote(quoted)
		rest = line[len(quoted):]
	} else {
		end := strings.IndexFunc(line+" ", func(r rune) bool { return r == '=' || unicode.IsSpace(r) })
		word = line[:end]
		rest = line[end:]
	}
	if len(word) > format.MaxString+len(labelPrefix) {
		return "", "", fmt.Errorf("a word is over the limit of %d bytes", format.MaxString)
	}
	return word, rest, nil
}
