//go:build unix

package contention_test

import (
	"runtime"
	"syscall"
	"testing"
	"unsafe"

	sync "github.com/lcttrace/lcttrace/contention"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

func TestALockInMappedMemory(t *testing.T) {
	bothModes(t, func() {
		page, err := syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE,
			syscall.MAP_ANON|syscall.MAP_PRIVATE)
		Check(t, err)
		collide((*sync.Mutex)(unsafe.Pointer(&page[0])))
		Check(t, syscall.Munmap(page))
		runtime.GC()
	}, wantCode("waiter,holder", "first letGo"))
}
