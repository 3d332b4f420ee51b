package format

import "github.com/lcttrace/lcttrace/metadata"

// A Fact is what the source says of one line of a function.
type Fact struct {
	metadata.Frame
	Claims
}

// Claims are the content of a fact.
type Claims struct {
	Role  Role
	Class string
	Since uint32 // for Inside and Keeps, the line that acquires the lock
}

// A Role says what a line has to do with a lock. The numbers are part of the format.
type Role uint32

const (
	Wraps    Role = iota + 1 // its function only locks or unlocks for its caller; with a Class, only a literal on it
	Operates                 // it operates on the lock that is declared as Class
	Reaches                  // likewise, but Class is only a pointer to that
	Inside                   // it runs with a lock of Class held, which its function releases
	Keeps                    // likewise, but its function returns with the lock held
	Uses                     // it uses the channel, sync.Map, semaphore, file or connection that is Class
)
