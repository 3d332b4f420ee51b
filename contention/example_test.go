package contention_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	sync "github.com/lcttrace/lcttrace/contention"
)

func Example() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	if err := sync.Start(sync.Options{Path: filepath.Join(dir, "app.lct")}); err != nil {
		log.Print(err) // the locks work all the same
	}

	var mu sync.Mutex
	var group sync.WaitGroup
	total := 0
	for range 100 {
		group.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			total++
		})
	}
	group.Wait()

	// "lcttrace report app.lct" can now say who waited for whom.
	fmt.Println(total, sync.Stop())
	// Output: 100 <nil>
}
