package blame

import (
	"iter"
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
	if h.buckets == nil {
		h.first = i
	}
	if i < h.first {
		h.buckets, h.first = slices.Insert(h.buckets, 0, make([]bucket, h.first-i)...), i
	}
	if i -= h.first; i >= len(h.buckets) {
		h.buckets = append(h.buckets, make([]bucket, i+1-len(h.buckets))...)
	}
	sum := weight * float64(nanos)
	h.buckets[i].count += weight
	h.buckets[i].sum += sum
	h.Count, h.Sum, h.Max = h.Count+weight, h.Sum+sum, max(h.Max, nanos)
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
		if seen += count; seen >= q*h.Count {
			return mean
		}
	}
	return h.Max
}
