// Plugin makes a plugin wait for a lock, and retires it before a flush.
package main

import (
	"fmt"
	"log"
	"os"
	"plugin"
	"reflect"

	"example.com/user/park"
	sync "github.com/lcttrace/lcttrace/contention"
	_ "github.com/lcttrace/lcttrace/contention/auto"
)

var mu sync.Mutex

func use(guest func(sync.Locker)) {
	var g park.Group
	g.Park(func() { guest(&mu) })
	mu.Unlock()
	g.Wait()
}

func main() {
	defer sync.Stop()
	p, err := plugin.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	symbol, _ := p.Lookup("Use")
	guest := symbol.(func(sync.Locker))
	const path = "example.com/user/plugin/guest"
	mu.Lock()
	use(guest)
	fmt.Printf("by module %d, again %d, ", sync.UnloadModule(path), sync.UnloadModule(path))
	use(guest)
	entry := reflect.ValueOf(guest).Pointer()
	fmt.Printf("by range %d\n", sync.UnloadRange(entry, entry+128))
}
