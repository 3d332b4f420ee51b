// This file is added to package sync by lcttrace. The edits that dependencies.go makes in
// golang.org/x/sync/semaphore call it, since that imports sync and not the runtime.

package sync

import (
	"internal/runtime/sample"
	"runtime"
	"unsafe"
)

// LcttraceSemaphore returns the pool that the semaphore with the lock m stands for. Its
// identity is the lock's second word, since the first is that of the lock itself.
func LcttraceSemaphore(m *Mutex) runtime.LcttracePool {
	return runtime.LcttracePool{Queue: unsafe.Add(unsafe.Pointer(m), 4), Kind: sample.Semaphore}
}
