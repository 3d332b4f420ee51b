// This file is added to package sync by lcttrace. It has work that Go does anyway. So its name does not
// begin as those of the hooks do, whose time counts as the recorder's.

package sync

import (
	"runtime"
	"sync/atomic"
)

// LcttraceFastLock is the fast path of Lock.
func (m *Mutex) LcttraceFastLock() bool {
	return atomic.CompareAndSwapInt32(&m.state, runtime.LcttraceGate.Free, mutexLocked)
}
