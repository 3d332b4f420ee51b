// Package goid tells the calling goroutine's ID. It has no unsafe code, so that a
// program which only reads traces links none.
package goid

import (
	"bytes"
	"runtime"
	"strconv"
)

// Current returns the ID. Package rt, if it is linked, puts a faster way here as
// the program starts.
var Current = Printed

// Printed parses the first line of a traceback: "goroutine 7 [running]:".
func Printed() uint64 {
	var buf [40]byte
	line := bytes.TrimPrefix(buf[:runtime.Stack(buf[:], false)], []byte("goroutine "))
	digits, _, _ := bytes.Cut(line, []byte(" "))
	id, _ := strconv.ParseUint(string(digits), 10, 64)
	return id
}
