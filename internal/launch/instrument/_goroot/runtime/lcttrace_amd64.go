package runtime

// lcttraceCounterNow reads the CPU's counter, as package rt does. Unlike cputicks, it does not
// wait for the instructions before it.
func lcttraceCounterNow() int64
