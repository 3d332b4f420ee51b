package auto_test

import (
	"fmt"

	sync "github.com/lcttrace/lcttrace/contention"
	_ "github.com/lcttrace/lcttrace/contention/auto"
)

// As a program's main, this records when it is run with LCTTRACE_OUT=app.lct.
func Example() {
	defer sync.Stop() //nolint:errcheck // A program need not care.

	var mu sync.Mutex
	mu.Lock()
	defer mu.Unlock()
	fmt.Println("working")
	// Output: working
}
