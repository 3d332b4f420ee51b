package instrument

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Flag is one flag of the go command.
type Flag struct {
	Name, Value string
	Words       []string // as it was given: one word, or two
}

// NewFlag returns the flag -name=value.
func NewFlag(name, value string) Flag { return Flag{name, value, []string{"-" + name + "=" + value}} }

// Args are the arguments of go build, go run or go test.
type Args struct {
	Verb     string // "install", or else it is a build
	Dir      string // from -C
	Flags    []Flag
	Operands []string
	Packages []string // among those of go test
}

// The flags whose value may be the next argument. Those of a test binary may also be
// given with "test." before them.
var (
	valued = strings.Fields(`C o p asmflags buildmode compiler covermode coverpkg debug-actiongraph
		debug-runtime-trace debug-trace exec gccgoflags gcflags installsuffix ldflags mod modfile
		overlay pgo pkgdir tags toolexec vet`)
	valuedInTests = strings.Fields(`bench benchtime blockprofile blockprofilerate count coverprofile
		cpu cpuprofile fuzz fuzzminimizetime fuzztime list memprofile memprofilerate mutexprofile
		mutexprofilefraction outputdir parallel run shuffle skip timeout trace`)
)

// CutFlag returns the flag that args begin with, if they do.
func CutFlag(args []string) (f Flag, rest []string, ok bool) {
	if len(args) == 0 || len(args[0]) < 2 || args[0][0] != '-' || args[0] == "--" {
		return Flag{}, args, false
	}
	name, value, joined := strings.Cut(strings.TrimPrefix(args[0][1:], "-"), "=")
	takesValue := slices.Contains(valued, name) || slices.Contains(valuedInTests, strings.TrimPrefix(name, "test."))
	switch {
	case joined:
		return Flag{name, value, args[:1]}, args[1:], true
	case takesValue && len(args) > 1:
		return Flag{name, args[1], args[:2]}, args[2:], true
	default:
		return Flag{name, "true", args[:1]}, args[1:], true
	}
}

// ParseArgs splits args as go build and go run will. It leaves the judging to them.
func ParseArgs(args []string) (a Args) {
	a.Dir, args = cutDir(args)
	for {
		f, rest, ok := CutFlag(args)
		if !ok {
			break
		}
		a.Flags = append(a.Flags, f)
		args = rest
	}
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	a.Operands = args
	return a
}

// cutDir takes off -C, which go accepts only as the first flag.
func cutDir(args []string) (dir string, rest []string) {
	if f, rest, ok := CutFlag(args); ok && f.Name == "C" {
		return f.Value, rest
	}
	return "", args
}

// ParseTestArgs splits args as go test will, where flags may follow the packages. Since
// their order matters, Operands has every word but those of -C, -exec and -toolexec.
func ParseTestArgs(args []string) (a Args) {
	a.Dir, args = cutDir(args)
	inPackages := false
	pastPackages := false
	for len(args) > 0 && args[0] != "--" {
		f, rest, ok := CutFlag(args)
		if f.Name == "args" || !ok && pastPackages && !a.endsInUnknownFlag() {
			break // the rest is the test binary's
		}
		if !ok {
			inPackages = true
			if !pastPackages {
				a.Packages = append(a.Packages, args[0])
			}
			a.Operands = append(a.Operands, args[0])
			args = args[1:]
			continue
		}
		pastPackages = inPackages
		a.Flags = append(a.Flags, f)
		if f.Name != "exec" && f.Name != "toolexec" {
			a.Operands = append(a.Operands, f.Words...)
		}
		args = rest
	}
	a.Operands = append(a.Operands, args...)
	return a
}

// switches are the flags of go test that take no value.
var switches = strings.Fields(`a artifacts asan benchmem buildvcs c cover failfast fullpath json
	linkshared modcacherw msan n race short trimpath v work x`)

// endsInUnknownFlag reports whether the latest word is a flag of the test binary's own,
// to which go test leaves the next word as a possible value.
func (a Args) endsInUnknownFlag() bool {
	if len(a.Operands) == 0 {
		return false
	}
	last := a.Operands[len(a.Operands)-1:]
	f, _, ok := CutFlag(last)
	return ok && !strings.Contains(last[0], "=") && !slices.Contains(switches, strings.TrimPrefix(f.Name, "test."))
}

// Value returns the last value of the flag called name, or "".
func (a Args) Value(name string) (value string) {
	for _, f := range a.Flags {
		if f.Name == name {
			value = f.Value
		}
	}
	return value
}

// Only spells the flags that have these names.
func (a Args) Only(names ...string) []string { return a.spell(names, true) }

// Without spells the flags that do not have these names.
func (a Args) Without(names ...string) []string { return a.spell(names, false) }

func (a Args) spell(names []string, wanted bool) (words []string) {
	for _, f := range a.Flags {
		if slices.Contains(names, f.Name) == wanted {
			words = append(words, f.Words...)
		}
	}
	return words
}

const spaces = " \t\r\n"

// SplitQuoted splits GOFLAGS or the value of -exec as go does. A quote counts only at
// the start of a word, and there are no escapes.
func SplitQuoted(text string) (words []string, err error) {
	for text = strings.TrimLeft(text, spaces); text != ""; text = strings.TrimLeft(text, spaces) {
		if quote := text[:1]; quote == `"` || quote == "'" {
			word, rest, closed := strings.Cut(text[1:], quote)
			if !closed {
				return nil, fmt.Errorf("unterminated %s string", quote)
			}
			words = append(words, word)
			text = rest
			continue
		}
		end := strings.IndexAny(text+" ", spaces)
		words = append(words, text[:end])
		text = text[end:]
	}
	return words, nil
}

// Quote spells word so that [SplitQuoted] keeps it whole.
func Quote(word string) (string, error) {
	for _, quote := range []string{"'", `"`} {
		if !strings.Contains(word, quote) {
			return quote + word + quote, nil
		}
	}
	return "", errors.New(word + " has both kinds of quote, which go cannot be told")
}
