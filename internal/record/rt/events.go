package rt

// A Pause is one stop of the world, on the clock of [Nanotime].
type Pause struct {
	ID         uint64
	Start, End int64
	Reason     string
}

// A SleepKind says what a goroutine slept on.
type SleepKind uint8

// The kinds of sleep.
const (
	ChanSend SleepKind = iota
	ChanReceive
	Select
	Cond
	WaitGroup
)

func (k SleepKind) String() string {
	return [...]string{
		ChanSend:    "chan send",
		ChanReceive: "chan receive",
		Select:      "select",
		Cond:        "Cond",
		WaitGroup:   "WaitGroup",
	}[k]
}

// The circumstances of a lock operation.
const (
	Reading  How = 1 << iota // the lock is wanted or held for reading
	Trying                   // by TryLock or TryRLock
	Queued                   // others are known to be waiting
	Released                 // the lock is free already, and may have been taken again
)
