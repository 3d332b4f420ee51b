package spell

import (
	"fmt"
	"math"
	"strconv"
)

// Duration spells nanoseconds to three figures, such as "12.3 ms".
func Duration(nanos int64) string {
	return scaled(float64(nanos), "ns", "µs", "ms", "s")
}

// Bytes spells a size to three figures, such as "1.20 MB".
func Bytes(n int64) string { return scaled(float64(n), "B", "kB", "MB", "GB") }

func scaled(v float64, units ...string) string {
	i := 0
	for ; math.Abs(v) >= 999.5 && i < len(units)-1; i++ {
		v /= 1000
	}
	switch size := math.Abs(v); {
	case size >= 999.5:
		return Count(v) + " " + units[i]
	case size >= 99.95 || i == 0:
		return fmt.Sprintf("%.0f %s", v, units[i])
	case size >= 9.995:
		return fmt.Sprintf("%.1f %s", v, units[i])
	default:
		return fmt.Sprintf("%.2f %s", v, units[i])
	}
}

// Count spells a whole number with its thousands apart.
func Count[N ~int | ~int64 | ~uint64 | ~float64](n N) string {
	s := strconv.FormatFloat(float64(n), 'f', 0, 64)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Plural spells a count of a regular noun.
func Plural[N ~int | ~int64 | ~uint64 | ~float64](n N, noun string) string {
	if Count(n) == "1" {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// Percent spells part as a share of whole. Only nothing is 0%.
func Percent(part, whole int64) string {
	share := 100 * float64(part) / float64(max(whole, 1))
	if share > 0 && share < 0.5 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", share)
}
