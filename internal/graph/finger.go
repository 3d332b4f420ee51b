package graph

import "sort"

// A finger is where the last search of a list has ended. The next is likely to end nearby.
type finger int

// search returns what [sort.Search] does.
func (f *finger) search(n int, isPast func(int) bool) int {
	low := min(int(*f), n)
	high := low
	for step := 1; low > 0 && isPast(low-1); step *= 4 {
		high = low - 1
		low = max(low-step, 0)
	}
	for step := 1; high < n && !isPast(high); step *= 4 {
		low = high + 1
		high = min(high+step, n)
	}
	*f = finger(low + sort.Search(high-low, func(i int) bool { return isPast(low + i) }))
	return int(*f)
}
