package instrument_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	_ "github.com/lcttrace/lcttrace"
	"github.com/lcttrace/lcttrace/internal/launch/instrument"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

func quiet(string) {}

func TestConcurrentCommandsShareOneShadowAndSpareGOROOT(t *testing.T) {
	Builds(t)
	cache := t.TempDir()
	t.Setenv(instrument.CacheEnv, cache)
	mine := Write(t, cache, "notes", "mine")
	var tools [2]*instrument.Toolchain
	var errs [2]error
	var group sync.WaitGroup
	for i := range tools {
		group.Go(func() { tools[i], errs[i] = instrument.Prepare("", quiet) })
	}
	group.Wait()
	Equal(t, "errors", errs, [2]error{})
	shadows, _ := filepath.Glob(filepath.Join(cache, "*", "*"))
	Equal(t, "shadows", append(shadows, shadows...), []string{tools[0].Shadow, tools[1].Shadow})

	for _, name := range []string{"src/runtime/proc.go", "src/sync/cond.go"} {
		real := string(Read(t, filepath.Join(tools[0].GOROOT, name)))
		patched := string(Read(t, filepath.Join(tools[0].Shadow, name)))
		if strings.Contains(real, "lcttrace") || !strings.Contains(patched, "lcttrace") ||
			strings.Count(real, "\n") != strings.Count(patched, "\n") {
			t.Errorf("%s is patched in the wrong place, or its lines have moved", name)
		}
	}
	_, err := instrument.Clean()
	Check(t, err)
	left, _ := filepath.Glob(filepath.Join(cache, "*"))
	Equal(t, "what clean leaves", left, []string{mine})
}

func TestAnUnknownToolchainIsRefused(t *testing.T) {
	Builds(t)
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for go is a shell script")
	}
	for version, why := range map[string]string{
		"go1.99.0": "this lcttrace knows",
		"go1.26.0": "context/context.go is not as expected",
	} {
		root := t.TempDir()
		Write(t, root, "src/context/context.go", "package context")
		Check(t,
			os.Chmod(Write(t, root, "go",
				`#!/bin/sh`+"\n"+`echo '{"GOROOT": "`+root+`", "GOVERSION": "`+version+`"}'`), 0o755))
		t.Setenv("PATH", root)
		_, err := instrument.Prepare("", quiet)
		Fails(t, err, why)
		Fails(t, err, "Swap the import")
	}
}

// A user's module may require nothing, so a shadow must have all that it imports.
func TestAShadowImportsNoModule(t *testing.T) {
	Builds(t)
	t.Setenv(instrument.CacheEnv, t.TempDir())
	tools, err := instrument.Prepare("", quiet)
	Check(t, err)
	list := tools.Command(t.TempDir(), "list", "-deps", "_lcttrace/link", "_lcttrace/linkhttp")
	Equal(t, "errors", Finish(t, list).Err, "")
}
