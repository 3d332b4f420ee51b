package query

import (
	"iter"
	"math"
	"math/bits"
	"slices"
)

// subBits gives 16 buckets to each power of two, so a quantile is within 6%.
const subBits = 4

// A Histogram is a distribution of durations. The zero Histogram is empty.
type Histogram struct {
	Count, Sum float64
	Max        int64

	first   int // the index of buckets[0]
	buckets []bucket
}

type bucket struct{ count, sum float64 }

// Add adds weight samples of the given nanoseconds.
func (h *Histogram) Add(nanos int64, weight float64) {
	shift := max(0, bits.Len64(uint64(nanos))-1-subBits)
	i := shift<<subBits + int(uint64(nanos)>>shift)
	sum := weight * float64(nanos)
	b := h.bucket(i)
	b.count += weight
	b.sum += sum
	h.Count += weight
	h.Sum += sum
	h.Max = max(h.Max, nanos)
}

// bucket returns the bucket with index i, for which it makes room.
func (h *Histogram) bucket(i int) *bucket {
	if h.buckets == nil {
		h.first = i
	}
	if i < h.first {
		h.buckets = slices.Insert(h.buckets, 0, make([]bucket, h.first-i)...)
		h.first = i
	}
	if missing := i - h.first + 1 - len(h.buckets); missing > 0 {
		h.buckets = append(h.buckets, make([]bucket, missing)...)
	}
	return &h.buckets[i-h.first]
}

// Absorb adds the samples of other.
func (h *Histogram) Absorb(other *Histogram) {
	for i, theirs := range other.buckets {
		b := h.bucket(other.first + i)
		b.count += theirs.count
		b.sum += theirs.sum
	}
	h.Count += other.Count
	h.Sum += other.Sum
	h.Max = max(h.Max, other.Max)
}

// Buckets yields the mean and the count of each bucket in use, shortest first.
func (h *Histogram) Buckets() iter.Seq2[int64, float64] {
	return func(yield func(int64, float64) bool) {
		for _, b := range h.buckets {
			if b.count > 0 && !yield(min(int64(b.sum/b.count+0.5), h.Max), b.count) {
				return
			}
		}
	}
}

// Quantile returns the duration that the fraction q of samples do not exceed.
func (h *Histogram) Quantile(q float64) int64 {
	if q*h.Count > h.Count-1 {
		return h.Max
	}
	var seen float64
	for mean, count := range h.Buckets() {
		seen += count
		if seen >= q*h.Count {
			return mean
		}
	}
	return h.Max
}

// Round makes a whole number of a count that thinning has weighted.
func Round(count float64) int64 { return int64(math.Round(min(count, 1<<62))) }
