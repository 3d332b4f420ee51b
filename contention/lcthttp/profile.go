package lcthttp

import (
	"cmp"
	"net/http"
	"time"

	"github.com/google/pprof/profile"

	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/show/export/pprof"
	"github.com/lcttrace/lcttrace/internal/show/live"
)

// maxSamples bounds the memory of a cumulative profile.
const maxSamples = 5000

// cumulative holds the waits that have ended since the handler was made. Open
// ones are left out, so that no figure ever goes down.
type cumulative struct {
	watch *live.Watch
	sides map[pprof.Side]*pprof.Builder
}

func (c *cumulative) start() {
	var observers []query.Observer
	c.sides = map[pprof.Side]*pprof.Builder{}
	for _, side := range []pprof.Side{pprof.Holder, pprof.Waiter, pprof.Root, pprof.Cause, pprof.Path} {
		b, _ := pprof.New(side, nil) // these are valid
		b.MaxLeaves = maxSamples
		c.sides[side] = b
		observers = append(observers, b.Observer())
	}
	c.watch = live.Start(observers...)
}

// profile is dated as Go's own cumulative profiles are: it has the time of the
// request, and no duration.
func (c *cumulative) profile(side pprof.Side, lockFrame bool) (p *profile.Profile) {
	c.watch.Read(func(a *query.Analysis) { p = c.sides[side].Profile(a.Totals(), lockFrame) })
	p.DurationNanos = 0
	return p
}

func (h *handler) profile(w http.ResponseWriter, r *http.Request) *failure {
	side := cmp.Or(pprof.Side(r.URL.Query().Get("side")), pprof.Holder)
	lockFrame := r.URL.Query().Get("lock_frame") == "1"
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
		p = h.totals.profile(side, lockFrame)
	} else {
		allow(w, d)
		watch := live.Start(b.Observer())
		finished := sleep(r, d)
		p = b.Profile(watch.Finish(), lockFrame)
		if !finished {
			return &failure{http.StatusRequestTimeout, r.Context().Err()}
		}
	}
	p.TimeNanos = time.Now().UnixNano() // a delta is dated by its end
	download(w, "contention.pprof")
	_ = p.Write(w)
	return nil
}
