//go:build !linux || !(amd64 || arm64) || !gc || go1.28 || lcttrace_portable || race

package rt

// CanTick reports whether a [Ticker] ever runs.
const CanTick = false

func (*Ticker) tickUntilRest(uint64) {}
