package explain

import (
	"strings"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// streamWaits is what the goroutines of streams have waited for. A response that goes on is known as a stream only
// after a while, so it has the waits of other requests too, until it is clear that their kind is always one.
type streamWaits struct {
	byName map[string]map[streamKey]int64
}

type streamKey struct {
	class *blame.Class
	blame *blame.Blame
}

func isStream(name string) bool { return strings.HasSuffix(name, format.StreamSuffix) }

func (s *streamWaits) add(w *blame.Wait) {
	name := w.Goroutine.Request.Name
	if name == "" || s.byName[name] == nil && len(s.byName) >= maxKinds {
		return
	}
	if s.byName[name] == nil {
		s.byName[name] = map[streamKey]int64{}
	}
	waited := s.byName[name]
	for _, share := range w.Shares {
		key := streamKey{w.Lock.Class, share.Blame}
		if len(waited) >= maxRows && waited[key] == 0 {
			key = streamKey{}
		}
		waited[key] += share.Nanos
	}
}

// fill sets the waiting of r, which is a kind of stream.
func (s *streamWaits) fill(r *Request, kinds map[string]*Work) {
	names := []string{r.Name}
	if plain := strings.TrimSuffix(r.Name, format.StreamSuffix); kinds[plain] == nil || kinds[plain].Count == 0 {
		names = append(names, plain)
	}
	found := blames{}
	for _, name := range names {
		for key, nanos := range s.byName[name] {
			r.Nanos += nanos
			if key.class != nil {
				found[culpritOf(key.class, key.blame)] += nanos
			}
		}
	}
	r.IsStream = true
	r.Culprits = found.culprits().Culprits
}
