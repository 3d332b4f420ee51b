package rt

// A Pause is one stop of the world, on the clock of [Nanotime].
type Pause struct {
	ID         uint64
	Start, End int64
	Reason     string
}

// A SleepKind says what a goroutine slept on. The patched runtime uses the same
// numbers.
type SleepKind uint8

func (k SleepKind) String() string {
	return [...]string{"chan send", "chan receive", "select", "Cond", "WaitGroup"}[k]
}
