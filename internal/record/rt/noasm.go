//go:build !(amd64 || arm64) || !gc || lcttrace_portable

package rt

import "unsafe"

const hasAssembly = false

func getg() unsafe.Pointer   { return nil }
func walk(*uintptr, int) int { return -1 }
