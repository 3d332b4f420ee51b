package source

import (
	"slices"
	"testing"

	"github.com/lcttrace/lcttrace/internal/trace/symbol"
	"github.com/lcttrace/lcttrace/metadata"
)

const sample = `package p

func plain() {
	prepare()
	a.Lock()
	b.Lock()
	b.Unlock()
	a.Unlock()
}

func deferred() {
	a.RLock()
	defer a.RUnlock()
	go func() {
		work()
	}()
}

func (t *Tx) End() {
	flush()
	t.mu.Unlock()
}
`

func TestASectionRunsFromItsOwnLockToItsRelease(t *testing.T) {
	for line, want := range map[int][]int{
		7:  {6, 7},
		8:  {5, 8},
		13: {12, 17}, // it is deferred
		17: {12, 17}, // where some unwinders place that
		21: {19, 21}, // it began in another function
		4:  {0, 4 + margin},
	} {
		if first, last := section([]byte(sample), line); !slices.Equal([]int{first, last}, want) {
			t.Errorf("line %d: got %d to %d, want %v", line, first, last, want)
		}
	}
}

func TestAPoolsHolderIsItsInnermostFunction(t *testing.T) {
	for line, want := range map[int][]int{5: {3, 9}, 15: {14, 16}} {
		if first, last := functionAround([]byte(sample), line); !slices.Equal([]int{first, last}, want) {
			t.Errorf("line %d: got %d to %d, want %v", line, first, last, want)
		}
	}
}

func TestATraceCannotPassOffAnyFileAsAModulesSource(t *testing.T) {
	for file, want := range map[string]bool{
		"/cache/lib@v1.2.0/lib.go":         true,
		"/cache/lib@v1.3.0/lib.go":         false,
		"/cache/lib@v1.2.0/secret.txt":     false,
		"/cache/lib@v1.2.0/../../other.go": false,
		"lib@v1.2.0/lib.go":                false,
	} {
		f := &symbol.Function{File: file, Module: metadata.Module{Path: "lib", Version: "v1.2.0"}}
		if got := isInModuleCache(symbol.Frame{Function: f}); got != want {
			t.Errorf("%s: got %v", file, got)
		}
	}
}
