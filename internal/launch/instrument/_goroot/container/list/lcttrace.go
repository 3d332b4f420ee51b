// This file is added to package container/list by lcttrace. runtime.LcttracePushed says why.

package list

import (
	"runtime"
	"unsafe"
)

func (l *List) lcttracePushed() { runtime.LcttracePushed(unsafe.Pointer(l)) }
