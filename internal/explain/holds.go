package explain

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Usage is what mode all knows of a lock class, or of one site that acquires it.
type Usage struct {
	Acquisitions int64  `json:"acquisitions"`
	Contended    int64  `json:"contended"` // of those, after a wait
	Hold         Spread `json:"hold"`
	Wait         Spread `json:"wait"` // over every acquisition, the free ones as 0
}

// A SiteUsage is the Usage of one acquiring line.
type SiteUsage struct {
	symbol.Site
	Mode string `json:"mode"`
	Usage
}

// A LockUsage is the Usage of one class.
type LockUsage struct {
	Name string `json:"lock"`
	Usage
	Busy     int64       `json:"busy_ns"`     // for which the busiest instance was held
	Observed int64       `json:"observed_ns"` // for which it could have been
	Sites    []SiteUsage `json:"sites"`       // longest held first
}

// A HoldCollector gathers the holds of mode all.
type HoldCollector struct {
	holds, waits  *query.Tree // by acquiring line
	written, read *query.Tree // by instance
}

// maxReadInstances bounds memory. Beyond it the least busy are pooled.
const maxReadInstances = 4096

// NewHoldCollector returns a HoldCollector that has seen nothing.
func NewHoldCollector() *HoldCollector {
	c := &HoldCollector{
		holds:   byLock(",holder-line,mode", query.Measure{Lengths: true}),
		waits:   byLock(",holder-line,mode", query.Measure{Lengths: true}),
		written: byLock(",instance", query.Measure{}),
		read:    byLock(",instance", query.Measure{Wall: true}), // readers overlap
	}
	c.read.MaxLeaves = maxReadInstances
	return c
}

// Observer returns the observer that fills c.
func (c *HoldCollector) Observer() query.Observer { return query.Observer{Hold: c.hold} }

func (c *HoldCollector) hold(h *blame.Hold) {
	if !h.Whole {
		return
	}
	s := query.OfHold(h, h.Acquirer())
	c.holds.Add(s, h.Start, h.End)
	if h.Waited {
		c.waits.Add(s, h.Start-h.Wait, h.Start)
	}
	if h.Read {
		c.read.Add(s, h.Start, h.End)
	} else {
		c.written.Add(s, h.Start, h.End)
	}
}

// Locks returns the classes, busiest first.
func (c *HoldCollector) Locks(t *query.Totals) []LockUsage {
	locks := []LockUsage{}
	for _, holds := range c.holds.Root.Children() {
		waits := c.waits.Root.Child(holds.Key)
		busy := max(c.busiest(holds.Key), holds.Max)
		locks = append(locks, LockUsage{
			Name:     holds.Key,
			Usage:    usageOf(holds, waits),
			Busy:     busy,
			Observed: max(busy, observed(t, holds.Key)),
			Sites:    c.sites(holds, waits),
		})
	}
	slices.SortFunc(locks, func(a, b LockUsage) int {
		return cmp.Or(cmp.Compare(b.Busy, a.Busy), cmp.Compare(a.Name, b.Name))
	})
	return locks
}

// observed returns for how long mode all covered a class.
func observed(t *query.Totals, class string) int64 {
	nanos := min(t.RecordedAll, t.Duration())
	for _, s := range t.Shed {
		if s.Lock.Class.Name == class {
			nanos = min(nanos, s.Time-t.Start)
		}
	}
	return nanos
}

// busiest returns the longest that one instance of a class was held in all.
func (c *HoldCollector) busiest(class string) (nanos int64) {
	written := c.written.Root.Child(class)
	read := c.read.Root.Child(class)
	for _, n := range slices.Concat(written.Children(), read.Children()) {
		if n.Example != nil {
			nanos = max(nanos, written.Child(n.Key).Nanos+read.Child(n.Key).Wall.Nanos())
		}
	}
	return nanos
}

func (c *HoldCollector) sites(holds, waits *query.Node) []SiteUsage {
	var sites []SiteUsage
	for _, line := range holds.Children() {
		site := chargeOf(line, c.holds.Aspects[1]).Site
		for _, mode := range line.Children() {
			usage := usageOf(mode, waits.Child(line.Key).Child(mode.Key))
			sites = append(sites, SiteUsage{site, mode.Key, usage})
		}
	}
	slices.SortFunc(sites, func(a, b SiteUsage) int {
		return cmp.Or(cmp.Compare(b.Hold.Sum, a.Hold.Sum), a.Compare(b.Site), cmp.Compare(a.Mode, b.Mode))
	})
	return sites
}

func usageOf(holds, waits *query.Node) Usage {
	held := holds.AllLengths()
	waited := waits.AllLengths()
	// The acquisitions that did not wait come first in the order of waits.
	quantile := func(q float64) int64 {
		rank := q*held.Count - (held.Count - waited.Count)
		if rank <= 0 {
			return 0
		}
		return waited.Quantile(rank / waited.Count)
	}
	acquisitions := query.Round(held.Count)
	return Usage{
		Acquisitions: acquisitions,
		Contended:    query.Round(waited.Count),
		Hold:         NewSpread(held),
		Wait:         Spread{acquisitions, query.Round(waited.Sum), quantile(0.5), quantile(0.99), waited.Max},
	}
}
