package reader

import "github.com/lcttrace/lcttrace/internal/trace/format"

type (
	// A Chunk is a header, the tables of package metadata, and the Events that
	// refer to them.
	Chunk = format.Chunk

	// An Event is one thing that happened. Its Kind prints as its name in
	// docs/format.md.
	Event = format.Event
)

// The kinds of event that concern locks and their waiters.
const (
	Contend = format.Contend
	Enter   = format.Enter
	Release = format.Release
)
