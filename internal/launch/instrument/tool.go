package instrument

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// The go command runs its tools through lcttrace, by -toolexec. That is how lcttrace edits
// dependencies, since the module cache can be neither changed nor overlaid. It is also how
// the recorder is kept out of coverage and fuzzing.

// toolRevision must be raised when [Intercept] comes to build anything differently, other
// than by a change to dependencies, their glue or omissionFile.
const toolRevision = 1

// A toolCall is one command line of the go command's.
type toolCall struct {
	pkg  string   // the import path of the package that is being built
	tool []string // the user's own -toolexec, if any, and then the tool
	args []string
}

// Intercept deals with a tool's command line for the package at importPath. It returns what
// is left to run, which is nil if it has run the tool itself.
func Intercept(importPath string, requests Functions, argv []string) ([]string, error) {
	importPath, _, _ = strings.Cut(importPath, " ") // a test's variant of it has more
	callAt := func(i int) toolCall { return toolCall{importPath, argv[:i+1], slices.Clone(argv[i+1:])} }
	for i, arg := range argv {
		switch strings.TrimSuffix(filepath.Base(arg), ".exe") {
		case "compile":
			return callAt(i).compile(requests)
		case "cover":
			return callAt(i).cover()
		}
	}
	return argv, nil
}

func (c toolCall) compile(requests Functions) ([]string, error) {
	if slices.Equal(c.args, []string{"-V=full"}) {
		return nil, c.printVersion(requests)
	}
	if isRecorder(c.pkg) {
		c.args = slices.DeleteFunc(c.args, func(arg string) bool { return arg == fuzzFlag })
	}
	c, err := c.withRequests(requests)
	if err != nil {
		return nil, err
	}
	if d, ok := dependencyAt(c.pkg); ok {
		return d.compile(c)
	}
	return c.argv(), nil
}

// printVersion adds to the compiler's version, by which go keys its build cache. So nothing
// is reused that was compiled with other edits, or without lcttrace.
func (c toolCall) printVersion(requests Functions) error {
	version, err := c.command().Output()
	if err != nil {
		return err
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%d %q %q %q %s", toolRevision, dependencies, omissionFile, requests, runtimeGlue.text())
	for _, path := range slices.Sorted(maps.Keys(dependencies)) {
		hash.Write(dependencies[path].glue.text())
	}
	_, err = fmt.Printf("%s+lcttrace.%x\n", strings.TrimSpace(string(version)), hash.Sum(nil)[:8])
	return err
}

func (c toolCall) argv() []string { return slices.Concat(c.tool, c.args) }

func (c toolCall) command() *exec.Cmd {
	cmd := exec.Command(c.tool[0], c.argv()[1:]...)
	cmd.Stderr = os.Stderr
	return cmd
}

// value returns where the value of a flag is in c.args. The go command always gives those that
// are asked for, as two words.
func (c toolCall) value(flag string) *string { return &c.args[slices.Index(c.args, flag)+1] }

// files returns the Go files, which end the command line. Changing one changes c.
func (c toolCall) files() []string {
	first := len(c.args)
	for first > 0 && filepath.Ext(c.args[first-1]) == ".go" {
		first--
	}
	return c.args[first:]
}

// writeCopy writes text to the file called name, so that tracebacks give its lines to original.
func writeCopy(name, original, text string) error {
	original, err := filepath.Abs(original)
	if err != nil {
		return err
	}
	return os.WriteFile(name, []byte("//line "+original+":1:1\n"+strings.TrimPrefix(text, "\uFEFF")), 0o666)
}
