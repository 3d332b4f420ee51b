// Package ids defines the identifiers that a trace uses, and hands them out.
//
// Zero is never a valid ID. IDs are unique within one process; a [Stream]
// tells processes, and recordings of one process, apart.
package ids
