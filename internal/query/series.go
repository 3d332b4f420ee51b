package query

import "time"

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

// Absorb adds other to s.
func (s *Series) Absorb(other *Series) {
	for i, amount := range other.bins {
		s.Add(int64(i)*other.width, int64(i+1)*other.width, amount)
	}
}

// Bins returns the amounts in equal steps of time from zero on, and the length of a step.
func (s *Series) Bins() (amounts []float64, width int64) { return s.bins, s.width }

// Total returns the whole amount.
func (s *Series) Total() (sum float64) {
	for _, amount := range s.bins {
		sum += amount
	}
	return sum
}

// Around returns the amount in the bins that the time from start to end touches.
func (s *Series) Around(start, end int64) (sum float64) {
	for i, amount := range s.bins {
		if int64(i)*s.width < end && start < int64(i+1)*s.width {
			sum += amount
		}
	}
	return sum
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
