package flow

import (
	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
)

// A period is the time in which a flow has had work. Idle time before, between and after changes no share of it.
type period []stretch

type stretch struct{ begin, end int64 }

// quiet is the part of a flow's usual activity under which it counts as idle.
const quiet = 0.1

// periodOf returns the time from begin to end, without the rests in the activity. But a job that is done now and
// then is at its own pace. So its rests stay, if the work between them is brief.
func periodOf(active *query.Series, begin, end int64) period {
	bins, width := active.Bins()
	var sum, squares float64
	for _, a := range bins {
		sum += a
		squares += a * a
	}
	var p period
	for i, a := range bins {
		if a == 0 || a < quiet*squares/sum {
			continue
		}
		// The work in a bin at the edge is next to that of its neighbour.
		from, to := int64(i)*width, int64(i+1)*width
		if i+1 < len(bins) && bins[i+1] > a {
			from = to - int64(float64(width)*a/bins[i+1])
		} else if i > 0 && bins[i-1] > a {
			to = from + int64(float64(width)*a/bins[i-1])
		}
		if last := len(p) - 1; last >= 0 && from-p[last].end < max(rest, width) {
			p[last].end = to
		} else {
			p = append(p, stretch{from, to})
		}
	}
	if len(p) == 0 || p.length() < float64(len(p))*rest/2 {
		return period{{begin, max(end, begin+1)}}
	}
	if p[0].begin-begin < rest {
		p[0].begin = begin
	}
	if last := &p[len(p)-1]; end-last.end < rest {
		last.end = end
	}
	return p
}

func (p period) length() (nanos float64) {
	for _, s := range p {
		nanos += float64(s.end - s.begin)
	}
	return max(nanos, 1)
}

// share returns the part of a series that is in p. Of an empty one that is all.
func (p period) share(s *query.Series) float64 {
	if s.Total() == 0 {
		return 1
	}
	var sum float64
	for _, part := range p {
		sum += s.Around(part.begin, part.end)
	}
	return min(sum/s.Total(), 1)
}

func (p period) load(loads blame.Loads) (sum blame.Load) {
	for _, s := range p {
		sum.Add(loads.During(s.begin, s.end), 1)
	}
	return sum
}

// underWay returns for how long there was any activity, of one goroutine or of more.
func underWay(active *query.Series) (nanos float64) {
	bins, width := active.Bins()
	for _, a := range bins {
		nanos += min(a, float64(width))
	}
	return nanos
}
