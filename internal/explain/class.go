package explain

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A class is the evidence on one class of lock, from which findings are drawn.
type class struct {
	Lock
	open     query.OpenWaits
	holders  []*holder // largest first
	chains   []chain
	inner    map[string]int64 // the waiting that holders passed on to each other class
	holds    int64
	hot      bool // it was sampled by ticks
	hung     bool
	replicas []replica // the most waiting first
	imported bool
	totals   *query.Totals
}

// A holder is what is known of one line that holds a lock.
type holder struct {
	Charge
	ownCauses []Cause // where it was the root
	passedOn  int64   // of Nanos, charged to another root
	toReaders int64   // of Nanos, waited by readers
	reads     bool    // it holds for reading
	holds     int64
	held      int64 // in all
	longest   int64
}

// isSlow reports whether h's holds are long on average.
func (h *holder) isSlow() bool { return h.holds > 0 && h.held/h.holds >= longHold }

// A chain is waiting behind a holder that was itself held up.
type chain struct {
	link
	root  symbol.Site
	nanos int64
}

// A link is a holder and what it waited for: another lock, or else a sleep.
type link struct {
	holder symbol.Site
	via    string
	asleep blame.SleepReason
	where  symbol.Site // it slept
}

// A replica is the instances of a class in one process. A program that is read
// together with copies of itself must get the findings that it gets alone.
type replica struct {
	instances int
	nanos     int64
	hottest   *query.Node
}

// class gathers the evidence on the class that n, a child of c.locks, adds up.
func (c *Collector) class(n *query.Node, t *query.Totals) *class {
	holders := c.holders.Root.Child(n.Key)
	holds := c.holds.Root.Child(n.Key)
	k := &class{open: n.Open, holds: query.Round(holds.Waits), imported: t.Imported, totals: t}
	k.hot = c.census.usersOf(n.Key).hot
	k.hung = c.census.usersOf(n.Key).hung
	k.Lock = Lock{
		Name:      n.Key,
		Unnamed:   n.Example == nil || n.Example.Lock.Unnamed(),
		Nanos:     n.Nanos,
		Wall:      n.Wall.Nanos(),
		Waits:     NewSpread(&n.Lengths),
		OpenWaits: n.Open.Count,
		Waiters:   charges(c.waiters.Root.Child(n.Key), c.waiters.Aspects[1]),
	}
	k.addHolders(holders, c.holders.Aspects[1], holds)
	if !t.Imported { // where each wait has a lock of its own
		for _, process := range c.instances.Root.Child(n.Key).Children() {
			k.addReplica(process)
		}
	}
	return k
}

// addHolders adds the children of waits, which are the values of a. holds has the same.
func (k *class) addHolders(waits *query.Node, a query.Aspect, holds *query.Node) {
	k.Holders = charges(waits, a)
	k.inner = map[string]int64{}
	for _, line := range waits.Children() {
		k.addHolder(chargeOf(line, a), line, holds.Child(line.Key))
	}
}

func (k *class) addHolder(charge Charge, waits, holds *query.Node) {
	h := &holder{
		Charge:  charge,
		reads:   holds.Child(query.ModeName(true)).Waits > 0,
		holds:   query.Round(holds.Waits),
		held:    holds.Nanos,
		longest: holds.Max,
	}
	k.holders = append(k.holders, h)
	k.addCauses(h, waits.Children())
	for _, leaf := range waits.Children() {
		if leaf.Example == nil {
			continue
		}
		if leaf.Example.Read {
			h.toReaders += leaf.Nanos
		}
		b := leaf.Example.Blame
		if b.Root == b.Holder {
			continue
		}
		h.passedOn += leaf.Nanos
		l := link{holder: h.Site, asleep: b.Root.Asleep, where: symbol.SiteOf(b.Root.Stack)}
		if b.Via != nil {
			l = link{holder: h.Site, via: b.Via.Name}
		}
		if l.via != "" && l.via != k.Name {
			k.inner[l.via] += leaf.Nanos
		}
		k.chains = append(k.chains, chain{l, symbol.SiteOf(b.Root.Stack), leaf.Nanos})
	}
}

// addCauses tells h, and its place among the lock's holders, what its roots were doing.
func (k *class) addCauses(h *holder, leaves []*query.Node) {
	h.Causes = causesOf(leaves)
	roots := map[symbol.Site]bool{}
	for _, leaf := range leaves {
		if leaf.Example != nil {
			roots[symbol.SiteOf(leaf.Example.Blame.Root.Stack)] = true
		}
	}
	for root := range roots {
		h.Samples += k.totals.Samples[root]
	}
	if i := slices.IndexFunc(k.Holders, func(c Charge) bool { return c.Site == h.Site }); i >= 0 {
		k.Holders[i] = h.Charge
	}
	h.ownCauses = causesOf(slices.DeleteFunc(leaves, func(leaf *query.Node) bool {
		return leaf.Example == nil || leaf.Example.Blame.Root != leaf.Example.Blame.Holder
	}))
}

func (k *class) addReplica(process *query.Node) {
	instances := slices.DeleteFunc(process.Children(), func(n *query.Node) bool { return n.Example == nil })
	if len(instances) == 0 {
		return
	}
	hottest := slices.MaxFunc(instances, func(a, b *query.Node) int {
		return cmp.Or(cmp.Compare(a.Nanos, b.Nanos), cmp.Compare(b.Example.Lock.Object, a.Example.Lock.Object))
	})
	k.Instances += len(instances)
	k.replicas = append(k.replicas, replica{len(instances), process.Nanos, hottest})
}

// hottest returns the waiting on the hottest instance of each replica that fits,
// and the first of those replicas.
func (k *class) hottest(fits func(replica) bool) (nanos int64, first replica) {
	for _, r := range slices.Backward(k.replicas) {
		if fits(r) {
			nanos += r.hottest.Nanos
			first = r
		}
	}
	return nanos, first
}

// knowsHolds reports whether the trace can tell how long the lock was held, and
// what a holder did meanwhile. An imported one charges a whole wait to whoever
// ended it, who was the holder throughout only if nobody else was in the queue.
func (k *class) knowsHolds() bool { return !k.imported || atLeast(k.Wall, 0.99, k.Nanos) }

// heldUpBy returns the class for which k's holders wait for most of its waiting, or "".
func (k *class) heldUpBy() string {
	for _, name := range largestFirst(k.inner, cmp.Compare) {
		if k.knowsHolds() && atLeast(k.inner[name], 0.5, k.Nanos) {
			return name
		}
	}
	return ""
}

// mainHolder returns the code that is charged most, or nil if none is.
func (k *class) mainHolder() *holder {
	if i := slices.IndexFunc(k.holders, func(h *holder) bool { return h.State == blame.Held }); i >= 0 {
		return k.holders[i]
	}
	return nil
}

// ownCauses returns what the holders of k were doing where they were the root, the largest first, and the waiting
// behind that.
func (k *class) ownCauses() (causes []Cause, nanos int64) {
	for _, h := range k.holders {
		if h.State == blame.Held {
			nanos += h.Nanos - h.passedOn
			causes = append(causes, h.ownCauses...)
		}
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(b.Nanos, a.Nanos) })
	return causes, nanos
}
