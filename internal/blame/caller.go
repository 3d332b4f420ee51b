package blame

import (
	"slices"
	"strconv"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
	"github.com/lcttrace/lcttrace/metadata"
)

// A State says what was the matter with a lock during a piece of a wait.
type State uint8

const (
	Held    State = iota // by code that the trace names
	Handoff              // it was free, and the waiter was not running yet
	Spin                 // its holder left without noticing the waiter
	Unknown              // the trace cannot tell
)

// String returns the name that stands in a report where there is no function.
func (s State) String() string {
	return [...]string{Held: "(held)", Handoff: "(handoff)", Spin: "(spin)", Unknown: symbol.Unknown}[s]
}

// A Caller is a waiter, holder, root or cause, in as much detail as the options ask for.
type Caller struct {
	State     State
	Stack     *symbol.Stack // never nil: unless Held, it has one frame with a name
	Goroutine ids.Goroutine // 0 if not asked for or not known
	Request   string        // its name; "" if not asked for, or none
	Asleep    SleepReason   // for a root, what it was sleeping on
	Cause     Cause         // for a cause, its kind
	Own       *Blame        // with itself as the holder and the root
	Serial    uint64        // for hashing

	labels *labelValues
	latest *Blame // for a cause, the last one that doing returned
}

// Name returns the caller's function.
func (c *Caller) Name() string {
	if c.Asleep != "" {
		return c.Stack.Site.Name + " (" + string(c.Asleep) + ")"
	}
	return c.Stack.Site.Name
}

// Label returns the value of one of the labels that the options ask for.
func (c *Caller) Label(key string) (value string, ok bool) {
	if c.labels == nil {
		return "", false
	}
	value, ok = (*c.labels)[key]
	return value, ok
}

// Calls returns the frames of the caller, innermost first. What it was sleeping
// on comes before them.
func (c *Caller) Calls() []symbol.Site {
	calls := symbol.Calls(c.Stack)
	if c.Asleep == "" {
		return calls
	}
	return slices.Insert(calls, 0, symbol.Site{Function: "(" + string(c.Asleep) + ")"})
}

// A Blame says who held a lock, and who in the end held up that holder.
type Blame struct {
	Holder, Root *Caller
	Cause        *Caller // what the root was doing; one with no Cause says why that is not known
	Via          *Class  // the lock that the holder was waiting for, if any
	Further      *Blame  // that of Via, if its holder was waiting too and the options ask for chains
	Serial       uint64  // for hashing

	weight float64 // scratch for one sum or sweep
	count  int
}

// labelValues are the labels of a goroutine that the options ask for.
type labelValues map[string]string

type callerKey struct {
	stack     *symbol.Stack
	goroutine ids.Goroutine
	asleep    SleepReason
	request   string
	labels    *labelValues
}

type blameKey struct {
	holder, root, cause *Caller
	via                 *Class
	further             *Blame
}

// callers interns callers and blames, no more distinct than the options need.
type callers struct {
	byGoroutine bool
	byRequest   bool
	byChain     bool
	labelKeys   []string
	labelValues map[string]map[string]bool
	serial      uint64

	byKey   symbol.Interned[callerKey, Caller]
	byStack [256]*Caller // the latest that are told apart by their stack alone
	blames  symbol.Interned[blameKey, Blame]
	causes  symbol.Interned[causeKey, Caller]
	labels  symbol.Interned[string, labelValues]
	classes symbol.Interned[string, Class]
	entries symbol.Interned[string, symbol.Stack]

	handoff, spin, unknown *Blame
	none                   *symbol.Stack
}

func (t *callers) init(o *Options) {
	t.byGoroutine = o.Goroutines
	t.byRequest = o.Requests
	t.byChain = o.Chains
	t.labelKeys = o.LabelKeys
	t.labelValues = o.LabelValues
	nobody := func(state State) *Blame {
		return t.newCaller(callerKey{stack: symbol.Named(state.String())}, state).Own
	}
	t.none = symbol.Named(None)
	t.handoff = nobody(Handoff)
	t.spin = nobody(Spin)
	t.unknown = nobody(Unknown)
}

func (t *callers) newCaller(k callerKey, state State) *Caller {
	t.serial++
	c := &Caller{
		State:     state,
		Stack:     k.stack,
		Goroutine: k.goroutine,
		Request:   k.request,
		Asleep:    k.asleep,
		Serial:    t.serial,
		labels:    k.labels,
	}
	c.Own = &Blame{Holder: c, Root: c, Cause: c, Serial: t.serial}
	if t.unknown != nil { // or it is one of the three that are nobody
		c.Own.Cause = t.unknown.Cause
	}
	return c
}

// get returns the caller that has this stack, which may be nil.
func (t *callers) get(stack *symbol.Stack, g *Goroutine, asleep SleepReason) *Caller {
	key := callerKey{stack: stack, asleep: asleep, labels: g.wanted}
	if t.byGoroutine {
		key.goroutine = g.ID
	}
	if t.byRequest {
		key.request = g.Request.Name
	}
	if t.byRequest && g.Request.mayBeOmitted && stack != nil {
		key.request = symbol.Unknown
	}
	if stack == nil || t.byGoroutine || key.request != "" || asleep != "" || g.wanted != nil {
		return t.intern(key)
	}
	latest := &t.byStack[stack.Serial%uint64(len(t.byStack))]
	if *latest == nil || (*latest).Stack != stack {
		*latest = t.intern(key)
	}
	return *latest
}

func (t *callers) intern(key callerKey) *Caller {
	if key == (callerKey{}) {
		return t.unknown.Holder
	}
	return t.byKey.Get(key, func() *Caller {
		switch {
		case key.stack == nil:
			named := key
			named.stack = t.unknown.Holder.Stack
			return t.newCaller(named, Unknown)
		case key.stack.Site.Name == format.Overflow:
			return t.newCaller(key, Unknown)
		default:
			return t.newCaller(key, Held)
		}
	})
}

// blame returns the blame of a holder that is held up by the root of inner.
func (t *callers) blame(holder *Caller, inner *Blame, via *Class) *Blame {
	key := blameKey{holder, inner.Root, inner.Cause, via, nil}
	if t.byChain && inner.Via != nil && inner.depth() < maxChain {
		key.further = inner
	}
	return t.internBlame(key)
}

// maxChain bounds the locks that a blame names on the way to its root.
const maxChain = 8

func (b *Blame) depth() (n int) {
	for ; b != nil; b = b.Further {
		n++
	}
	return n
}

// doing returns the blame of a root with a cause, which may be nil.
func (t *callers) doing(root, cause *Caller) *Blame {
	if cause == nil {
		return root.Own
	}
	if cause.latest == nil || cause.latest.Root != root {
		cause.latest = t.internBlame(blameKey{holder: root, root: root, cause: cause})
	}
	return cause.latest
}

func (t *callers) internBlame(k blameKey) *Blame {
	return t.blames.Get(k, func() *Blame {
		t.serial++
		return &Blame{Holder: k.holder, Root: k.root, Cause: k.cause, Via: k.via, Further: k.further, Serial: t.serial}
	})
}

func (t *callers) class(name string) *Class {
	return t.classes.Get(name, func() *Class {
		t.serial++
		return &Class{name, t.serial}
	})
}

// Other stands for the values of a label that the options do not tell apart.
const Other = "(other)"

// wantedLabels returns those of labels that the options ask for, or nil.
func (t *callers) wantedLabels(labels []metadata.Label) *labelValues {
	var wanted []metadata.Label
	var key []byte
	for _, l := range labels {
		if !slices.Contains(t.labelKeys, l.Key) {
			continue
		}
		if only := t.labelValues[l.Key]; only != nil && !only[l.Value] {
			l.Value = Other
		}
		wanted = append(wanted, l)
		key = strconv.AppendQuote(key, l.Key)
		key = strconv.AppendQuote(key, l.Value)
	}
	if wanted == nil {
		return nil
	}
	return t.labels.Get(string(key), func() *labelValues {
		values := labelValues{}
		for _, l := range wanted {
			values[l.Key] = l.Value
		}
		return &values
	})
}
