package stackcache_test

import (
	"fmt"
	"runtime"

	"github.com/lcttrace/lcttrace/stackcache"
)

func Example() {
	cache := stackcache.New(1 << 20)
	for range 3 {
		var pcs [32]uintptr
		_, known := cache.GetOrAdd(pcs[:runtime.Callers(1, pcs[:])], 0)
		fmt.Println(known)
	}
	fmt.Println(cache.Stats().Entries)
	// Output:
	// false
	// true
	// true
	// 1
}
