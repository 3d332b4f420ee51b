package metadata

import "strings"

// PackageOf returns the import path in a function name as runtime.Frame spells
// it, or "" if there is none.
func PackageOf(function string) string {
	function, _, _ = strings.Cut(function, "[")
	base := strings.LastIndexByte(function, '/') + 1
	dot := strings.IndexByte(function[base:], '.')
	if dot < 0 {
		return ""
	}
	// The linker escapes the dots in a path's last element.
	return strings.ReplaceAll(function[:base+dot], "%2e", ".")
}
