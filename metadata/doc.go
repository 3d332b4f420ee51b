// Package metadata holds the tables to which a chunk's events refer: modules,
// packages, functions, stacks, label sets, goroutines and locks.
//
// Every chunk has its own [Tables], so that it decodes alone. A reference is an
// index into one of them, and index 0 is the zero entry, which means "none".
// A [Builder] adds each distinct entry once, after the entries that it refers
// to, so a table never refers forward.
package metadata
