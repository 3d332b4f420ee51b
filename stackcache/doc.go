// Package stackcache deduplicates call stacks, concurrently.
//
// A [Cache] maps a sequence of program counters to one [Entry]. It is a fixed
// number of open-addressed tables, chosen by the top bits of the stack's
// xxhash. It keeps these invariants:
//
//  1. A lookup takes no lock, and a hit allocates nothing. Otherwise a hot
//     stack would serialise the goroutines that report it.
//  2. Stacks are equal only if all their counters are. Otherwise a hash
//     collision would blame the wrong code.
//  3. A published table only gains entries. Growing and purging publish a new
//     one. Otherwise a lookup could lose its way in a probe sequence.
//  4. An entry never changes its ID or its counters, and stays usable after it
//     is purged. Otherwise an event still in a buffer would lose its stack.
//  5. Memory is capped. Past the cap, new stacks all map to the one overflow
//     entry, which a trace shows as such.
package stackcache
