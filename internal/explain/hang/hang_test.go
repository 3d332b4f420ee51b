package hang_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/explain/hang"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// script writes a trace in mode all. Each string is one goroutine's turn: +a locks
// a, ?a is TryLock, >a waits for it and -a unlocks it. A further r is for reading.
func script(turns []string) string {
	text := "chunk all end=1s final\n"
	now := 0
	for _, turn := range turns {
		g, steps, _ := strings.Cut(turn, ":")
		for step := range strings.FieldsSeq(steps) {
			name, read := strings.CutSuffix(step[1:], "r")
			kind := map[byte]string{'+': "enter", '?': "enter try", '>': "contend", '-': "release"}[step[0]]
			now++
			text += fmt.Sprintf("%dms %s lock=%s g=%s stack=f%[4]s %s\n",
				now, kind, name, g, map[bool]string{true: "read"}[read])
		}
	}
	return text
}

func TestProblems(t *testing.T) {
	for name, c := range map[string]struct{ turns, want []string }{
		"one order":  {[]string{"1: +a +b -b -a", "2: +a +b -a -b"}, nil},
		"two orders": {[]string{"1: +a +b -b -a", "2: +b +a -a -b"}, []string{"inversion of [a b]"}},
		"a ring of three": {
			[]string{"1: +a +b -b -a", "2: +b +c -c -b", "3: +c +a -a -c"}, []string{"inversion of [a b c]"},
		},
		"two orders by class": {
			[]string{"1: +a#1 +b#1 -b#1 -a#1", "2: +b#2 +a#2 -a#2 -b#2"}, []string{"inversion of [a b]"},
		},
		"instances in one order": {[]string{"1: +a#1 +a#2 -a#2 -a#1", "2: +a#2 +a#3 -a#3 -a#2"}, nil},
		"instances in two orders": {
			[]string{"1: +a#1 +a#2 -a#2 -a#1", "2: +a#2 +a#1 -a#1 -a#2"}, []string{"inversion of [a]"},
		},
		"TryLock":        {[]string{"1: +a +b -b -a", "2: +b ?a -a -b"}, nil},
		"a common guard": {[]string{"1: +g +a +b -b -a -g", "2: +g +b +a -a -b -g"}, nil},
		"a guard that both only read": {
			[]string{"1: +gr +a +b -b -a -gr", "2: +gr +b +a -a -b -gr"}, []string{"inversion of [a b]"},
		},
		"two guards of one class": {
			[]string{"1: +g#1 +a +b -b -a -g#1", "2: +g#2 +b +a -a -b -g#2"}, []string{"inversion of [a b]"},
		},
		"read locks without a writer": {[]string{"1: +ar +br -br -ar", "2: +br +ar +ar -ar -ar -br"}, nil},
		"a recursive read lock": {
			[]string{"1: +ar +ar -ar -ar", "2: +a -a"}, []string{"recursive read lock of a in f1"},
		},
		"a deadlock":                   {[]string{"1: +a", "2: +b >a", "1: >b"}, []string{"deadlock on [a b]"}},
		"a deadlock with itself":       {[]string{"1: +a >a"}, []string{"deadlock on [a]"}},
		"a reader behind its writer":   {[]string{"1: +ar", "2: >a", "1: >ar"}, []string{"deadlock on [a]"}},
		"a queue behind a slow holder": {[]string{"1: +a", "2: +b >a", "3: >b"}, nil},
		"unlocked by another":          {[]string{"1: +a", "2: -a", "1: +b -b", "2: +b +a -a -b"}, nil},
	} {
		var h hang.Collector
		r := h.Report(Parse(t, script(c.turns)).Totals(t, h.Observer()))
		Equal(t, name, r.Problems(), c.want)
		if name == "a reader behind its writer" {
			Equal(t, "its kind", r.Cycles[0].Kind, "recursive-read")
		}
	}
}
