// Esbuild bundles a generated project again and again, and prints the bundles in a second.
//
//	healthy   there is no plugin, and a pause after each bundle
//	troubled  an OnLoad plugin keeps one mutex during a slow step for each module
//	mended    the plugin takes the slow step outside the mutex
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/lcttrace/lcttrace/bench/programs/internal/drive"
)

// The project is some chains of imports. A module is found only when the one before it is loaded,
// so the number of chains is the most loads that can overlap.
const (
	chains      = 4
	chainLength = 60
)

const (
	entryName   = "entry.js"
	fileMode    = 0o600
	compileTime = 2 * time.Millisecond
	easyPause   = 50 * time.Millisecond
)

// A loader is the plugin's state.
type loader struct {
	mutex sync.Mutex
	sizes map[string]int // of the compiled modules, by path
}

func main() {
	drive.Main(run)
}

func run(variant drive.Variant, dir string) float64 {
	generate(dir)
	options := api.BuildOptions{AbsWorkingDir: dir, EntryPoints: []string{entryName}, Bundle: true}
	l := loader{sizes: map[string]int{}}
	load := drive.Load{Workers: 1}
	switch variant {
	case drive.Healthy:
		load.Pause = easyPause
	case drive.Troubled:
		options.Plugins = plugins(l.compileUnderLock)
	case drive.Mended:
		options.Plugins = plugins(l.compileBeforeLock)
	}
	return load.Rate(func(int) { bundle(options) })
}

func bundle(options api.BuildOptions) {
	result := api.Build(options)
	if len(result.Errors) > 0 {
		drive.Check(errors.New(result.Errors[0].Text))
	}
}

func generate(dir string) {
	var entry strings.Builder
	for chain := range chains {
		fmt.Fprintf(&entry, "export {step as chain%d} from './%s';\n", chain, moduleName(chain, 0))
		for link := range chainLength {
			write(dir, moduleName(chain, link), moduleSource(chain, link))
		}
	}
	write(dir, entryName, entry.String())
}

func moduleName(chain, link int) string {
	return fmt.Sprintf("module-%d-%d.js", chain, link)
}

func moduleSource(chain, link int) string {
	if link == chainLength-1 {
		return "export const step = x => x;\n"
	}
	const source = "import {step as next} from './%s';\nexport const step = x => next(x + %d);\n"
	return fmt.Sprintf(source, moduleName(chain, link+1), link)
}

func write(dir, name, source string) {
	drive.Check(os.WriteFile(filepath.Join(dir, name), []byte(source), fileMode))
}

// plugins is one plugin, which gets the code of every module from load.
func plugins(load func(path string) string) []api.Plugin {
	onLoad := func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		code := load(args.Path)
		return api.OnLoadResult{Contents: &code}, nil
	}
	setup := func(build api.PluginBuild) {
		build.OnLoad(api.OnLoadOptions{Filter: `\.js$`}, onLoad)
	}
	return []api.Plugin{{Name: "compile", Setup: setup}}
}

func (l *loader) compileUnderLock(path string) string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	code := compile(path)
	l.sizes[path] = len(code)
	return code
}

func (l *loader) compileBeforeLock(path string) string {
	code := compile(path)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.sizes[path] = len(code)
	return code
}

// compile stands for a call of a compiler in another process.
func compile(path string) string {
	source := drive.Must(os.ReadFile(path))
	time.Sleep(compileTime)
	return string(source)
}
