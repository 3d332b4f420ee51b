package instrument_test

import (
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/launch/instrument"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

func TestSplitQuoted(t *testing.T) {
	for text, want := range map[string][]string{
		" a\tb\n":            {"a", "b"},
		`'a "b"' "c 'd'" ''`: {`a "b"`, "c 'd'", ""},
		`-x="a b"`:           {`-x="a`, `b"`},
		`"a\" b`:             {`a\`, "b"},
	} {
		got, err := instrument.SplitQuoted(text)
		Check(t, err)
		Equal(t, text, got, want)
	}
	_, err := instrument.SplitQuoted(`a "b`)
	Fails(t, err, `unterminated " string`)
}

func TestTheExecFlagOfGoTestIsFoundOnlyWhereGoFindsIt(t *testing.T) {
	for args, want := range map[string][2]string{ // the value, and what is left
		"-exec a ./...":           {"a", "./..."},
		"./x ./y --exec=a -v":     {"a", "./x ./y -v"},
		"-C d -run -exec .":       {"", "-run -exec ."},
		". -own value -exec a":    {"a", ". -own value"},
		". -v operand -exec a":    {"", ". -v operand -exec a"},
		". -args -exec a":         {"", ". -args -exec a"},
		". -test.run x -- -exec":  {"", ". -test.run x -- -exec"},
		"-exec a . -exec b -race": {"b", ". -race"},
	} {
		a := instrument.ParseTestArgs(strings.Fields(args))
		Equal(t, args, [2]string{a.Value("exec"), strings.Join(a.Operands, " ")}, want)
	}
}
