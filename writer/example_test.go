package writer_test

import (
	"bytes"
	"fmt"

	"github.com/lcttrace/lcttrace/reader"
	"github.com/lcttrace/lcttrace/writer"
)

func Example() {
	var trace bytes.Buffer
	w := writer.New(writer.Config{})
	w.Mark("start-up")
	w.Attach(&trace)
	if err := w.Close(); err != nil {
		fmt.Println(err)
	}

	c, _ := reader.NewReader(&trace).Next()
	for _, e := range c.Events {
		if e.Kind == reader.Mark { // the collector may have paused the program too
			fmt.Println(e.Kind, c.Texts[e.Text])
		}
	}
	// Output: mark start-up
}
