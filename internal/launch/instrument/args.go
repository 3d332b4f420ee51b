package instrument

import (
	"slices"
	"strings"
)

// A Flag is one flag of the go command.
type Flag struct{ Name, Value string }

// Args are the arguments of go build or go run.
type Args struct {
	Dir      string // from -C
	Flags    []Flag
	Operands []string
}

// valued lists the flags of go build and go run whose value may be the next argument.
var valued = strings.Fields(`C o p asmflags buildmode compiler covermode coverpkg exec gccgoflags gcflags
	installsuffix ldflags mod modfile overlay pgo pkgdir tags toolexec`)

// ParseArgs splits args as the go command will. It leaves the judging to it.
func ParseArgs(args []string) (a Args) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		name, value, joined := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		if args = args[1:]; name == "" {
			break
		}
		if !joined {
			if value = "true"; slices.Contains(valued, name) && len(args) > 0 {
				value, args = args[0], args[1:]
			}
		}
		if name == "C" {
			a.Dir = value
		} else {
			a.Flags = append(a.Flags, Flag{name, value})
		}
	}
	a.Operands = args
	return a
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
			words = append(words, "-"+f.Name+"="+f.Value)
		}
	}
	return words
}
