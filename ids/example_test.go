package ids_test

import (
	"fmt"

	"github.com/lcttrace/lcttrace/ids"
)

func Example() {
	var objects ids.Allocator[ids.Object]
	fmt.Println(objects.Next(), objects.Next())

	// One slot, used twice.
	first := ids.NewMonitor(7, 1)
	second := ids.NewMonitor(7, 2)
	fmt.Println(first == second, second.Slot(), second.Generation())
	// Output:
	// 1 2
	// false 7 2
}
