//go:build linux && emulated

package main

import (
	"os"
	"strings"
	"testing"

	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// This needs QEMU, and so the tag "emulated".
func TestEmulatedArm64(t *testing.T) {
	binary := buildAnswers(t, "GOARCH=arm64")
	script := Write(t, t.TempDir(), "emulate", "#!/bin/sh\nexec qemu-aarch64-static '"+string(binary)+"' \"$@\"\n")
	Check(t, os.Chmod(script, 0o755))
	record := recorder(script)
	t.Run("wrappers", record.wrappers)
	t.Run("queues", record.queues)
	t.Run("causes", func(t *testing.T) {
		_, trace := record.run(t, "causes")
		Contains(t, strings.Join(trace.Rows(t, "cause,cause-func").Code(), ","),
			"cpu main.compute", "sleep main.nap", "syscall main.call")
	})
}
