package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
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
	Site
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

// A HoldCollector observes the holds of mode all. The zero value has seen none.
type HoldCollector struct {
	classes   map[string]*heldClass
	instances map[instance]*heldInstance
}

type usage struct {
	contended   int64
	holds, wait blame.Histogram
}

type heldClass struct {
	usage
	sites map[acquirer]*usage
	busy  int64
}

type acquirer struct {
	Site
	read bool
}

type heldInstance struct {
	class   *heldClass
	written int64
	read    blame.Cover
}

// maxHeldInstances bounds memory. Beyond it the least busy are forgotten.
const maxHeldInstances = 4096

// Observer returns the observer that fills c.
func (c *HoldCollector) Observer() blame.Observer { return blame.Observer{Hold: c.hold} }

func (u *usage) add(h *blame.Hold) {
	u.holds.Add(h.End-h.Start, 1)
	if h.Waited {
		u.contended++
		u.wait.Add(h.Wait, 1)
	}
}

func (u *usage) export() Usage {
	wait := Spread{Count: Round(u.holds.Count), Sum: Round(u.wait.Sum), Max: u.wait.Max}
	for q, into := range map[float64]*int64{0.5: &wait.P50, 0.99: &wait.P99} {
		if rank := q*u.holds.Count - (u.holds.Count - u.wait.Count); rank > 0 {
			*into = u.wait.Quantile(rank / u.wait.Count)
		}
	}
	return Usage{wait.Count, u.contended, NewSpread(&u.holds), wait}
}

func (c *HoldCollector) hold(h *blame.Hold) {
	if !h.Whole {
		return
	}
	if c.classes == nil {
		c.classes, c.instances = map[string]*heldClass{}, map[instance]*heldInstance{}
	}
	key := instance{h.Lock.Process, h.Lock.Object}
	in := c.instances[key]
	if in == nil {
		if len(c.instances) >= maxHeldInstances {
			c.retire(maxHeldInstances / 2)
		}
		in = &heldInstance{class: c.class(h.Lock.Class.Name)}
		c.instances[key] = in
	}
	if h.Read {
		in.read.Add(h.Start, h.End)
	} else {
		in.written += h.End - h.Start
	}
	k, who := in.class, acquirer{SiteOf(h.Acquired), h.Read}
	u := k.sites[who]
	if u == nil {
		u = new(usage)
		k.sites[who] = u
	}
	k.add(h)
	u.add(h)
}

func (c *HoldCollector) class(name string) *heldClass {
	if c.classes[name] == nil && len(c.classes) >= maxClasses {
		name = blame.Other
	}
	if c.classes[name] == nil {
		c.classes[name] = &heldClass{sites: map[acquirer]*usage{}}
	}
	return c.classes[name]
}

// retire notes how busy each instance has been, and forgets the n least busy.
func (c *HoldCollector) retire(n int) {
	busy := map[instance]int64{}
	for key, in := range c.instances {
		busy[key] = in.written + in.read.Nanos()
		in.class.busy = max(in.class.busy, busy[key])
	}
	for _, key := range slices.SortedFunc(maps.Keys(busy), func(a, b instance) int { return cmp.Compare(busy[a], busy[b]) })[:n] {
		delete(c.instances, key)
	}
}

// Locks returns the classes, busiest first.
func (c *HoldCollector) Locks(t *blame.Totals) []LockUsage {
	c.retire(0)
	locks := []LockUsage{}
	for name, k := range c.classes {
		l := LockUsage{Name: name, Usage: k.export(), Busy: k.busy, Observed: max(k.busy, min(t.RecordedAll, t.Duration()))}
		for who, u := range k.sites {
			l.Sites = append(l.Sites, SiteUsage{who.Site, blame.ModeName(who.read), u.export()})
		}
		slices.SortFunc(l.Sites, func(a, b SiteUsage) int {
			return cmp.Or(cmp.Compare(b.Hold.Sum, a.Hold.Sum), CompareSites(a.Site, b.Site), cmp.Compare(a.Mode, b.Mode))
		})
		locks = append(locks, l)
	}
	slices.SortFunc(locks, func(a, b LockUsage) int { return cmp.Or(cmp.Compare(b.Busy, a.Busy), cmp.Compare(a.Name, b.Name)) })
	return locks
}
