package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

// An adder appends an event, and the lock or goroutine if it is the next new one.
type adder func(kind format.Kind, lock, goroutine, stack int)

// worstChunks are valid, and each as large as the format lets it be in one way.
var worstChunks = map[string]func(c *format.Chunk, add adder){
	"every event an open wait on a lock of its own": func(_ *format.Chunk, add adder) {
		for i := 1; i <= format.MaxEvents; i++ {
			add(format.Contend, i, i, 0)
		}
	},
	"one chain through every goroutine": func(c *format.Chunk, add adder) {
		c.All = true
		for i := 1; i <= format.MaxEvents/2; i++ {
			add(format.Enter, i, i, 0)
		}
		for i := 1; i < format.MaxEvents/2; i++ {
			add(format.Contend, i+1, i, 0)
		}
	},
	"every stack at the greatest depth": func(c *format.Chunk, add adder) {
		for i := 1; i <= format.MaxElements/format.MaxDepth; i++ {
			c.Functions = append(c.Functions, metadata.Function{Name: "main.f" + strconv.Itoa(i)})
			frames := make([]metadata.Frame, format.MaxDepth)
			for j := range frames {
				frames[j].Function = metadata.FunctionRef(1 + j%i)
			}
			c.Stacks = append(c.Stacks, frames)
			add(format.Contend, 1, i, i)
		}
	},
}

// limits runs the commands on the worst chunks, under a cap on memory and time.
func limits() {
	const capped = `ulimit -d 6000000 && ulimit -t 120 && exec "$@"`
	printHead("Chunk", "Command", "Seconds", "Peak memory")
	path := filepath.Join(scratch, "worst.lct")
	for name, fill := range worstChunks {
		c := new(format.Chunk)
		c.Reset()
		fill(c, func(kind format.Kind, lock, g, stack int) {
			if lock == len(c.Locks) {
				c.Locks = append(c.Locks, metadata.Lock{Object: ids.Object(lock), Full: true})
			}
			if g == len(c.Goroutines) {
				c.Goroutines = append(c.Goroutines, metadata.Goroutine{ID: ids.Goroutine(g)})
			}
			c.Events = append(c.Events, format.Event{
				Kind:      kind,
				Time:      c.End,
				Lock:      metadata.LockRef(lock),
				Goroutine: metadata.GoroutineRef(g),
				Stack:     metadata.StackRef(stack),
			})
			c.End++
		})
		check(os.WriteFile(path, format.Append(nil, c), 0o666))
		for _, args := range [][]string{{"report"}, {"deadlocks"}, {"html", "--out", "-"}} {
			cmd := command("", append([]string{"sh", "-c", capped, "sh", tool()}, append(args, path)...)...)
			began := time.Now()
			check(cmd.Run())
			printRow(name, args[0], fmt.Sprintf("%.1f", time.Since(began).Seconds()),
				spell.Bytes(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10))
		}
	}
}
