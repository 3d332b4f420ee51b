package rt

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// rwWords is the layout of sync.RWMutex.
type rwWords struct {
	state     int32 // of the Mutex on which writers queue
	_         uint32
	writerSem uint32
	readerSem uint32
	readers   int32 // minus writerBias from a writer's claim to its release
	departing int32 // readers that the claiming writer still waits for
}

const writerBias = 1 << 30

func words(rw *sync.RWMutex) *rwWords { return (*rwWords)(unsafe.Pointer(rw)) }

// Inner returns the mutex on which rw's writers queue. It has rw's address and
// so serves as rw's identity; it may be locked only if Direct.
func Inner(rw *sync.RWMutex) *sync.Mutex { return (*sync.Mutex)(unsafe.Pointer(rw)) }

// AddReader counts a reader in, if Direct, and returns the new count. If that
// is negative, the caller must call [AwaitWriter].
func AddReader(rw *sync.RWMutex) int32 {
	if !linked || Race {
		return 0
	}
	return atomic.AddInt32(&(*rwWords)(unsafe.Pointer(rw)).readers, Gate.plusOne)
}

// DropReader counts a reader out, if Direct, and returns the new count. If
// that is negative, the caller must call [Depart].
func DropReader(rw *sync.RWMutex) int32 {
	if !linked || Race {
		return 0
	}
	return atomic.AddInt32(&(*rwWords)(unsafe.Pointer(rw)).readers, Gate.minusOne)
}

// AwaitWriter sleeps until the writer in a counted reader's way has released.
// Go's profiles leave out this frame and its caller's, here and below.
func AwaitWriter(rw *sync.RWMutex) { sleepAsReader(&words(rw).readerSem, false, 2) }

// Depart tells the claiming writer that one of its readers has left. Until
// then the writer cannot enter. count is the result of [DropReader].
func Depart(rw *sync.RWMutex, count int32) {
	w := words(rw)
	if count == -1 || count == -1-writerBias {
		// There was no reader. Undo, so that sync dies with its own message.
		atomic.AddInt32(&w.readers, 1)
		rw.RUnlock()
		return
	}
	if atomic.AddInt32(&w.departing, -1) == 0 {
		wake(&w.writerSem, false, 2)
	}
}

// Claim shuts out new readers and returns how many are still inside. The
// caller holds Inner(rw), and must pass a nonzero result to [AwaitReaders].
func Claim(rw *sync.RWMutex) int32 {
	return atomic.AddInt32(&words(rw).readers, -writerBias) + writerBias
}

// AwaitReaders sleeps until the n readers that [Claim] found have left.
func AwaitReaders(rw *sync.RWMutex, n int32) {
	if w := words(rw); atomic.AddInt32(&w.departing, n) != 0 {
		sleepAsWriter(&w.writerSem, false, 2)
	}
}

// FastUnclaim undoes [Claim] if nobody is queued and the gate is open. The
// caller must then unlock Inner(rw).
func FastUnclaim(rw *sync.RWMutex) bool {
	w := words(rw)
	return linked && !Race && w.state == Gate.Free+locked && atomic.CompareAndSwapInt32(&w.readers, -writerBias, 0)
}

// QueueBehindWriter is [QueueOf] for a caller that holds rw for writing.
//
//go:norace
func QueueBehindWriter(rw *sync.RWMutex) sample.How {
	return queuedIf(Transparent && (words(rw).state > locked || words(rw).readers > -writerBias))
}

// QueueBehindReader is [QueueOf] for a caller that holds rw for reading.
//
//go:norace
func QueueBehindReader(rw *sync.RWMutex) sample.How {
	return queuedIf(Transparent && words(rw).readers < 0)
}

// QueueBeforeReader is [QueueOf] for a reader that has to wait. count is the result of [AddReader].
//
//go:norace
func QueueBeforeReader(rw *sync.RWMutex, count int32) sample.How {
	return queuedIf(count != 1-writerBias || words(rw).state > locked)
}
