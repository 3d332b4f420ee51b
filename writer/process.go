package writer

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/metadata"
)

var buildInfo = sync.OnceValue(func() *debug.BuildInfo {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info
	}
	return new(debug.BuildInfo)
})

func describeProcess() format.Process {
	info := buildInfo()
	can := rt.Calibrate()
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = format.Clip(s.Value)
	}
	way := "swap"
	if rt.Instrumented {
		way = "no-edit"
	}
	p := format.Process{
		PID:      uint64(os.Getpid()),
		Go:       runtime.Version(),
		Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Main:     format.Clip(info.Path),
		Module:   format.Clip(info.Main.Path),
		Tags:     settings["-tags"],
		Recorder: fmt.Sprintf("%s, direct locks %t, direct goroutine ID %t, frame pointers %t",
			way, rt.Direct, can.GoroutineID, can.FramePointers),
	}
	if settings["vcs.modified"] == "false" {
		p.Revision = settings["vcs.revision"]
	}
	p.Host, _ = os.Hostname()
	exe, _ := os.Executable()
	p.Name = filepath.Base(exe)
	if stat, err := os.Stat(exe); err == nil {
		p.Built = max(0, stat.ModTime().UnixNano())
	}
	return p
}

// omissions are asked for again for each chunk, since recording begins before the program's
// packages are initialised.
func omissions() (list format.Omissions) {
	rt.Omissions(func(what, pkg, why string) {
		list = append(list, format.Omission{What: format.Omitted(what), Package: format.Clip(pkg), Reason: why})
	})
	return list
}

// moduleOf returns the module with the longest path that holds pkg.
func moduleOf(pkg string) metadata.Module {
	info := buildInfo()
	var best metadata.Module
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		inside := strings.HasPrefix(strings.TrimSuffix(pkg, "_test")+"/", m.Path+"/") ||
			pkg == "main" && m == &info.Main
		if inside && len(m.Path) > len(best.Path) {
			best = metadata.Module{Path: m.Path, Version: m.Version}
			if m.Replace != nil {
				best.Version = m.Replace.Version
			}
		}
	}
	if root, _, _ := strings.Cut(pkg, "/"); best.Path == "" && pkg != "" && pkg != "main" &&
		root != "command-line-arguments" && !strings.Contains(root, ".") {
		return metadata.Module{Path: "std", Version: runtime.Version()}
	}
	return best
}
