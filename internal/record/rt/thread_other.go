//go:build !linux

package rt

func thread() int { return 0 }

func threadTime(int) int64 { return 0 }
