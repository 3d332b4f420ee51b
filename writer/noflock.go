//go:build !(linux || darwin || freebsd || netbsd || openbsd || dragonfly)

package writer

import "os"

// Here a file cannot be claimed. Windows refuses to rename one that is open,
// which protects it as well.

const openFlags = 0

func claim(*os.File) bool { return true }
func inUse(string) bool   { return false }
