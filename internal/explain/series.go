package explain

import (
	"math"
	"time"
)

// A Series is an amount over time, in bounded memory. The zero Series is empty.
type Series struct {
	width int64 // of a bin
	bins  []float64
}

const (
	firstWidth = int64(10 * time.Millisecond)
	maxBins    = 256
)

// Add spreads an amount evenly from start to end.
func (s *Series) Add(start, end int64, amount float64) {
	start = max(start, 0)
	end = max(end, start+1)
	s.width = max(s.width, firstWidth)
	for end > maxBins*s.width {
		s.widen()
	}
	for i := start / s.width; i*s.width < end; i++ {
		if missing := int(i) + 1 - len(s.bins); missing > 0 {
			s.bins = append(s.bins, make([]float64, missing)...)
		}
		overlap := min(end, (i+1)*s.width) - max(start, i*s.width)
		s.bins[i] += amount * float64(overlap) / float64(end-start)
	}
}

func (s *Series) widen() {
	wider := make([]float64, (len(s.bins)+1)/2)
	for i, amount := range s.bins {
		wider[i/2] += amount
	}
	s.bins = wider
	s.width *= 2
}

// Batches divides the time from start to end equally, and returns the amount in each part.
func (s *Series) Batches(start, end int64, n int) []float64 {
	batches := make([]float64, n)
	length := float64(end-start) / float64(n)
	for i, amount := range s.bins {
		from := float64(int64(i)*s.width - start)
		to := min(from+float64(s.width), float64(end-start))
		from = max(from, 0)
		for b := range batches {
			if overlap := min(to, float64(b+1)*length) - max(from, float64(b)*length); overlap > 0 {
				batches[b] += amount * overlap / (to - from)
			}
		}
	}
	return batches
}

// An Estimate is a figure and its standard error.
type Estimate struct{ Value, Error float64 }

// Ratio estimates the ratio of two sums from how it varies among their batches.
func Ratio(amounts, units []float64) Estimate {
	var amount, unit float64
	for i := range amounts {
		amount += amounts[i]
		unit += units[i]
	}
	if unit == 0 {
		return Estimate{}
	}
	ratio := amount / unit
	var squares float64
	for i := range amounts {
		residual := amounts[i] - ratio*units[i]
		squares += residual * residual
	}
	n := float64(len(amounts))
	return Estimate{ratio, math.Sqrt(squares*n/max(n-1, 1)) / unit}
}

// Noise returns how far apart two estimates of one thing may be, about 19 times in 20.
// Runs differ by a little more than the parts of one run show. It works in ratios, and
// bounds each error, so that one long stall is not taken for noise because it is only one.
func Noise(a, b Estimate) float64 {
	const student, betweenRuns, worstError = 2.3, 0.03, 0.5
	smaller := min(a.Value, b.Value)
	if smaller <= 0 {
		return 0
	}
	spread := math.Hypot(min(a.Error/a.Value, worstError), min(b.Error/b.Value, worstError))
	return smaller * math.Expm1(student*spread+betweenRuns)
}
