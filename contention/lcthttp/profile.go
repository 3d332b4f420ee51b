package lcthttp

import (
	"cmp"
	"net/http"

	"github.com/google/pprof/profile"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/show/export/pprof"
	"github.com/lcttrace/lcttrace/internal/show/live"
)

// maxSamples bounds the memory of a cumulative profile.
const maxSamples = 10_000

// cumulative holds the waits that have ended since the handler was made. Open
// ones are left out, so that no figure ever goes down.
type cumulative struct {
	watch *live.Watch
	sides map[string]*pprof.Builder
}

func (c *cumulative) start() {
	var observers []blame.Observer
	c.sides = map[string]*pprof.Builder{}
	for _, side := range []string{"holder", "waiter", "root"} {
		b, _ := pprof.New(side, nil) // these are valid
		b.MaxLeaves, c.sides[side], observers = maxSamples, b, append(observers, b.Observer())
	}
	c.watch = live.Start(observers...)
}

func (h *handler) profile(w http.ResponseWriter, r *http.Request) *failure {
	side, lockFrame := cmp.Or(r.URL.Query().Get("side"), "holder"), r.URL.Query().Get("lock_frame") == "1"
	b, err := pprof.New(side, nil)
	if err != nil {
		return &failure{http.StatusBadRequest, err}
	}
	d, f := seconds(r, 0)
	if f != nil {
		return f
	}
	var p *profile.Profile
	if d == 0 {
		h.totals.watch.Read(func(a *blame.Analysis) { p = h.totals.sides[side].Profile(a.Totals(), lockFrame) })
	} else {
		allow(w, d)
		watch := live.Start(b.Observer())
		finished := sleep(r, d)
		if p = b.Profile(watch.Finish(), lockFrame); !finished {
			return &failure{http.StatusRequestTimeout, r.Context().Err()}
		}
	}
	download(w, "contention.pprof")
	_ = p.Write(w)
	return nil
}
