// Package reader decodes traces, one chunk at a time.
//
// Every chunk that it returns has passed its checksums and is valid: its
// references resolve and its events are in order. Damage costs only the chunks
// that it touches. Traces may be concatenated, gzipped or both.
//
// docs/format.md says what the events mean.
package reader
