package explain

import (
	"cmp"
	"slices"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// A Part is the rows of a path that a reader takes as one: those behind one lock, or those
// without a lock that have one kind of cause.
type Part struct {
	Lock  string  `json:"lock,omitempty"`
	Nanos int64   `json:"ns"`
	Tail  int64   `json:"tail_ns"`
	Main  PathRow `json:"main"` // its rows at the one line that has most, added up

	isOthers bool // all its roots are other goroutines
}

type partKey struct {
	lock, cause string
	place       symbol.Site
	isEarly     bool
}

// keyOf tells sleeps apart by their line. Computing is spread over too many.
func keyOf(row PathRow) partKey {
	switch cause := blame.Cause(row.Cause); {
	case row.Lock != "":
		return partKey{lock: row.Lock}
	case cause == blame.CPU || cause == blame.GC || cause == blame.Runnable:
		return partKey{cause: row.Cause, isEarly: row.IsEarly}
	default:
		return partKey{cause: row.Cause, place: row.Place, isEarly: row.IsEarly}
	}
}

// partsOf groups the rows of a path and of its tail, the longest overall first.
func partsOf(path, tail []PathRow) []Part {
	parts := []Part{}
	places := map[partKey]int{}
	type line struct {
		partKey
		cause string
		place symbol.Site
	}
	lines := map[line]*PathRow{}
	for i, row := range slices.Concat(path, tail) {
		key := keyOf(row)
		if _, known := places[key]; !known {
			places[key] = len(parts)
			parts = append(parts, Part{Lock: row.Lock, Main: row})
		}
		part := &parts[places[key]]
		if i >= len(path) {
			part.Tail += row.Nanos
			continue
		}
		part.Nanos += row.Nanos
		at := line{key, row.Cause, row.Place}
		if lines[at] == nil {
			lines[at] = &row
		} else {
			lines[at].Nanos += row.Nanos
		}
		if lines[at].Nanos > part.Main.Nanos {
			part.Main = *lines[at]
		}
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(b.Nanos, a.Nanos) })
	return parts
}

// Describe says what the time of p went to, as it follows "spent".
func (p *Part) Describe() string {
	if p.Lock != "" {
		return "behind " + p.Lock
	}
	return p.DescribeRoot()
}

// DescribeRoot says what the main root of p was doing.
func (p *Part) DescribeRoot() string {
	row := &p.Main
	doing := Doing(blame.Cause(row.Cause))
	switch {
	case row.Cause == blame.Handoff.String():
		return "being passed to its next holder"
	case doing == "":
		return "where the trace cannot follow it"
	}
	if p.IsEarly() {
		return doing + " before its handler begins"
	}
	place := (&Cause{Site: row.Place, Calls: row.Calls}).Mention()
	if p.HasPlace() && 2*row.Nanos < p.Nanos {
		doing += ", most of all at " + place
	} else if p.HasPlace() {
		doing += ", at " + place
	}
	if p.WaitsElsewhere() {
		return "waiting in " + symbol.Short(row.WaitsIn) + " for a goroutine that is " + doing
	}
	return doing
}

// IsEarly reports whether p came before the handlers of its requests, with no lock to blame.
func (p *Part) IsEarly() bool { return p.Lock == "" && p.Main.IsEarly }

// HasPlace reports whether the line of p's main row says something of p as a whole.
func (p *Part) HasPlace() bool {
	isSpread := 4*p.Main.Nanos < p.Nanos || blame.Cause(p.Main.Cause) == blame.Runnable || p.IsEarly()
	return p.Main.Place.File != "" && (p.Lock != "" || !isSpread)
}

// WaitsElsewhere reports whether p's root is another goroutine, with no lock on the way to it.
func (p *Part) WaitsElsewhere() bool {
	isElsewhere := p.HasPlace() && p.Main.WaitsIn != "" && p.Main.WaitsIn != p.Main.Place.Function
	return p.Lock == "" && (p.isOthers || isElsewhere)
}
