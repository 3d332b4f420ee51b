package reader_test

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/lcttrace/lcttrace/reader"
)

func Example() {
	f, err := os.Open("../testdata/v1.lct")
	if err != nil {
		fmt.Println(err)
		return
	}
	defer f.Close()
	for r := reader.NewReader(f); ; {
		c, err := r.Next()
		if _, damaged := errors.AsType[*reader.DamageError](err); damaged {
			continue
		} else if err != nil {
			fmt.Println(errors.Is(err, io.EOF))
			return
		}
		for _, e := range c.Events {
			if e.Kind == reader.Contend && e.Span == 0 { // or it is carried on from the last chunk
				site := c.Stacks[e.Stack][0]
				fmt.Println(c.Functions[site.Function].Name, "waits for", c.Locks[e.Lock].Class)
			}
		}
	}
	// Output:
	// sync.(*Once).doSlow waits for godebug.Setting.once
	// main.put waits for main.Index.mu
	// main.get waits for main.Store.mu
	// main.get waits for main.Store.mu
	// true
}
