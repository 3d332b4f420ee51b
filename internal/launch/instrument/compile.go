package instrument

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// compile compiles the dependency with the first variant that fits. If none does, it returns
// the command line that compiles the dependency as it is, but for a note of the omission.
// What it writes goes beside the compiler's output, which go removes.
func (d dependency) compile(c toolCall) ([]string, error) {
	var texts []string
	for _, name := range c.files() {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		texts = append(texts, string(data))
	}
	glued, err := c.withGlue(d.glue)
	if err != nil {
		return nil, err
	}
	reason := "lcttrace's edits do not fit that version"
	for _, v := range d.variants {
		i, text := v.applyToOne(texts)
		if i < 0 {
			continue
		}
		if compiled, err := glued.tryWith(i, text); compiled || err != nil {
			return nil, err
		}
		reason = "that version does not compile with lcttrace's edits"
	}
	return c.omit(format.Omission{What: d.records, Package: c.versioned(texts), Reason: reason})
}

// applyToOne returns the index of the text that v fits, or -1, and that text with its edits.
func (v variant) applyToOne(texts []string) (int, string) {
	for i, text := range texts {
		if edited, failed := applyAll(text, v); failed == nil {
			return i, edited
		}
	}
	return -1, ""
}

// withText returns c with text in place of the file at index i.
func (c toolCall) withText(i int, text string) (toolCall, error) {
	original := c.files()[i]
	c.args = slices.Clone(c.args)
	c.files()[i] = c.besideOutput("lcttrace_" + filepath.Base(original))
	return c, writeCopy(c.files()[i], original, text)
}

// tryWith runs the compiler with text in place of the file at index i.
func (c toolCall) tryWith(i int, text string) (compiled bool, err error) {
	if c, err = c.withText(i, text); err != nil {
		return false, err
	}
	cmd := c.command()
	cmd.Stderr = nil
	out, failure := cmd.CombinedOutput()
	if failure != nil && sourceError.Match(out) {
		return false, nil
	}
	_, err = os.Stdout.Write(out)
	return failure == nil, cmp.Or(failure, err)
}

// sourceError matches the compiler's complaint about a line. Any other failure, such as a full
// disk, must fail the build. Otherwise go would cache the omission, and keep it for good.
var sourceError = regexp.MustCompile(`(?m)^\S.*\.go:\d+(:\d+)?: `)

func (c toolCall) besideOutput(name string) string {
	return filepath.Join(filepath.Dir(*c.value("-o")), name)
}

// omissionFile has the program tell the recorder of an omission.
const omissionFile = `%s
import _ "unsafe"

//go:linkname lcttraceOmit runtime.lcttraceOmit
func lcttraceOmit(what, pkg, why string)

func init() { lcttraceOmit(%q, %q, %q) }
`

// omit returns c's command line with a file that puts o in every trace. It also warns of o, as
// the compiler would. The go command caches that output, and repeats it in each later build.
func (c toolCall) omit(o format.Omission) ([]string, error) {
	clause, err := c.packageClause()
	if err != nil {
		return nil, err
	}
	name := c.besideOutput("lcttrace_omission.go")
	text := fmt.Appendf(nil, omissionFile, clause, o.What, o.Package, o.Reason)
	if err := os.WriteFile(name, text, 0o666); err != nil {
		return nil, err
	}
	_, err = fmt.Printf("lcttrace: warning: traces will lack %v\n", o)
	return append(c.argv(), name), err
}

// cachedVersion matches the version in the path of a file in the module cache.
var cachedVersion = regexp.MustCompile(`@(v\d+\.\d+\.\d+[^/\\]*)[/\\]`)

// versioned returns the import path and, if its files are in the module cache, its version.
// Under -coverpkg they are copies, whose first line has the original's path.
func (c toolCall) versioned(texts []string) string {
	for i, name := range c.files() {
		firstLine, _, _ := strings.Cut(texts[i], "\n")
		if m := cachedVersion.FindStringSubmatch(name + " " + firstLine); m != nil {
			return c.pkg + " " + m[1]
		}
	}
	return c.pkg
}
