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
	fmt.Println(c.Events[0].Kind, c.Texts[c.Events[0].Text])
	// Output: mark start-up
}
