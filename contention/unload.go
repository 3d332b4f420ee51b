package contention

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/lcttrace/lcttrace/internal/record"
	"github.com/lcttrace/lcttrace/metadata"
)

// UnloadModule tells the recorder that the host has retired the code whose
// import paths are path or lie under it, such as a plugin's. The stacks that
// pass through it leave the cache, and the trace records the event. It returns
// the number of those stacks.
func UnloadModule(path string) int {
	return record.Get().Unload(path, func(pc uintptr) bool {
		f := runtime.FuncForPC(pc - 1) // pc is a return address
		if f == nil {
			return false
		}
		// The first may have been inlined into the second.
		for _, f := range []*runtime.Func{f, runtime.FuncForPC(f.Entry())} {
			if strings.HasPrefix(metadata.PackageOf(f.Name())+"/", path+"/") {
				return true
			}
		}
		return false
	})
}

// UnloadRange is [UnloadModule] for the code at addresses from start up to end.
func UnloadRange(start, end uintptr) int {
	return record.Get().Unload(fmt.Sprintf("%#x-%#x", start, end), func(pc uintptr) bool {
		return start < pc && pc <= end
	})
}
