package format

import "math/bits"

// Latencies are counted in buckets, eight to each power of two, up to about an hour.
const (
	latencyBits    = 3
	LatencyBuckets = 40 << latencyBits
)

// LatencyBucket returns the bucket of a latency in nanoseconds.
func LatencyBucket(nanos int64) int {
	shift := max(0, bits.Len64(uint64(nanos))-1-latencyBits)
	return min(shift<<latencyBits+int(uint64(nanos)>>shift), LatencyBuckets-1)
}
