package rt

// The table sampled has the locks with nothing more to record until the next tick.
// Asking costs two loads from lines that change once in a tick, where asking the
// clock would cost more than a short critical section does.
//
// Its words are read and written without synchronisation. A stale one moves one
// sample by some nanoseconds, or sends one operation down the slower path.

const sampledBits = 8

// markOf returns the place of l's mark. A patched sync has the same line.
func markOf(l Lock) uint32 { return uint32(Addr(l)) * 0x9e3779b1 >> (32 - sampledBits) }

// IsSampled reports whether l has nothing more to record until the next tick.
//
//go:norace
func IsSampled(l Lock) bool { return sampled.Marks[markOf(l)] == Addr(l)+sampled.Epoch }

// LatestGap returns the time between the latest two ticks.
//
//go:norace
func LatestGap() Ticks { return Ticks(sampled.Gap) }

// IsCertain reports whether a wait of this length is always to be kept.
//
//go:norace
func IsCertain(length Ticks) bool { return length >= Ticks(sampled.Certain) }

// An Epoch is the time between two ticks.
type Epoch uintptr

// CurrentEpoch returns the epoch. Call it before asking a ticker for anything that
// [SetSampled] depends on.
//
//go:norace
func CurrentEpoch() Epoch { return Epoch(sampled.Epoch) }

// SetSampled makes [IsSampled] true of l for what is left of e.
//
//go:norace
func SetSampled(l Lock, e Epoch) { sampled.Marks[markOf(l)] = Addr(l) + uintptr(e) }

// endEpoch makes every mark stale. The step is odd, so that no mark comes back for
// billions of ticks, and large, so that none comes to stand for a lock nearby.
//
//go:nosplit
//go:norace
func endEpoch() { sampled.Epoch += 0x6a09e667 }
