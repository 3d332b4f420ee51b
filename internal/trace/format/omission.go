package format

import "slices"

// An Omission is something that a trace lacks, because the build could not edit a dependency.
// The program may have had any amount of it, so nothing follows from its absence.
type Omission struct {
	What    Omitted `json:"what"`
	Package string  `json:"package"` // its import path, and its version if that is known
	Reason  string  `json:"reason"`
}

// Omitted says what an [Omission] is of.
type Omitted string

// What a dependency's edits record.
const (
	OmittedRequests Omitted = "requests" // that it serves
	OmittedRoutes   Omitted = "routes"   // so its requests are named by their method alone
	OmittedPools    Omitted = "pools"    // the waits for them, and their holders
	OmittedSpans    Omitted = "spans"    // of OpenTelemetry, so requests have only the IDs that came with them
)

// String says what is missing and why, as the object of a sentence.
func (o Omission) String() string {
	return "the " + string(o.What) + " of " + o.Package + ", because " + o.Reason
}

// Omissions are those of a chunk, or of a whole trace.
type Omissions []Omission

// Find returns the first that is of one of these kinds, or nil.
func (all Omissions) Find(kinds ...Omitted) *Omission {
	for i := range all {
		if slices.Contains(kinds, all[i].What) {
			return &all[i]
		}
	}
	return nil
}

// Has reports whether any is of that kind.
func (all Omissions) Has(kind Omitted) bool { return all.Find(kind) != nil }
