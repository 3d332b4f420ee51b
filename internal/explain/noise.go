package explain

import "math"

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
