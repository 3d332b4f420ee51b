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
	Wraps      Role = iota + 1 // its function only locks or unlocks for its caller; with a Class, only a literal on it
	Operates                   // it operates on the lock that is declared as Class
	Reaches                    // likewise, but Class is only a pointer to that
	Inside                     // it runs with a lock of Class held, which its function releases
	Keeps                      // likewise, but its function returns with the lock held
	Uses                       // it uses the channel, sync.Map, semaphore, file or connection that is Class
	Owns                       // like Operates, inside a wrapper of another lock, whose callers do not name this one
	Reads                      // the section of Class that began at Since has a read lock
	LetsGo                     // it runs after its function has released a lock of Class that a caller took
	Confined                   // every lock of Class is released by the function that took it
	ReleasedBy                 // Class is a class, "=", and a method that releases such a lock for another function
	Defers                     // it runs after the method Class was deferred at Since; an interface's is ".Name"
)

// NamesClass reports whether the Class of a claim with this role is that of a lock or a queue.
func (r Role) NamesClass() bool { return r != Wraps && r != ReleasedBy && r != Defers }
