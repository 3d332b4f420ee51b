package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lcttrace/lcttrace/internal/names/source"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/query/files"
	"github.com/lcttrace/lcttrace/internal/trace/input"
)

// reading holds the flags of a command that reads traces.
type reading struct {
	cmd      *cobra.Command
	finder   source.Finder
	filter   query.Filter
	from, to moment
	phase    string
	where    []string
}

// reads makes cmd a command that calls run with the trace that its arguments
// name, after the first skip.
func reads(cmd *cobra.Command, skip int, run func(r *reading, t *files.Trace, args []string) error) *reading {
	r := newReading(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) <= skip {
			return fmt.Errorf("no trace given: the usage is %q", "lcttrace "+cmd.Use)
		}
		t, err := r.open(args[skip:])
		if err != nil {
			return err
		}
		defer t.Close()
		defer r.mentionStale()
		if err := r.setRange(t); err != nil {
			return err
		}
		return run(r, t, args)
	}
	return r
}

func newReading(cmd *cobra.Command) *reading {
	r := &reading{cmd: cmd}
	cmd.Flags().SortFlags = false
	cmd.PreRunE = func(*cobra.Command, []string) error { return r.parse() }
	return r
}

// filters adds the flags that choose what counts, and where the source is.
func (r *reading) filters() {
	f := r.cmd.Flags()
	f.StringVar(&r.filter.Lock, "lock", "", "only locks whose name contains `TEXT`")
	f.StringVar(&r.filter.Function, "func", "", "only waiting with `TEXT` in a stack, on either side")
	f.Var(&r.from, "from", "only from this `TIME`, into the trace (2s) or on the clock (14:03)")
	f.Var(&r.to, "to", "only up to this `TIME`")
	f.StringVar(&r.phase, "phase", "", "only waits that began in the phase `NAME`")
	f.StringArrayVar(&r.where, "where", nil, "only where `ASPECT=VALUE`; may be repeated")
	f.StringVar(&r.finder.Dir, "source", "", "the `DIR` of the program's module, for lock names")
	_ = r.cmd.MarkFlagDirname("source")
}

func (r *reading) parse() error {
	from := r.from.offset
	to := r.to.offset
	if from < 0 || to < 0 || to != 0 && to <= from {
		return errBadRange
	}
	if info, err := os.Stat(r.finder.Dir); r.finder.Dir != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("--source %s: not a directory", r.finder.Dir)
	}
	r.filter.From = int64(from)
	r.filter.To = int64(to)
	if r.phase != "" {
		r.where = append(r.where, "phase="+r.phase)
	}
	for _, text := range r.where {
		c, err := query.ParseCondition(text)
		if err != nil {
			return err
		}
		r.filter.Where = append(r.filter.Where, c)
	}
	return nil
}

func (r *reading) open(args []string) (*files.Trace, error) {
	options := input.Options{
		Stdin:    r.cmd.InOrStdin(),
		Progress: progressOn(r.cmd.ErrOrStderr()),
		Warn:     func(text string) { say(r.cmd, "warning: "+text) },
	}
	return files.Open(args, options, &r.finder)
}

// openBaseline opens a trace that is compared with another, under the same filter.
func (r *reading) openBaseline(name string) (*files.Trace, error) {
	if r.hasClockTime() {
		return nil, errors.New("a time on the clock is ambiguous for two traces: give a time into them, such as 2s")
	}
	return r.open([]string{name})
}

func (r *reading) mentionStale() {
	if r.finder.Stale != "" {
		say(r.cmd, r.finder.Stale+" may differ from what was compiled, so it was not used")
	}
}

// aspectsFlag is a list of aspects.
type aspectsFlag []query.Aspect

func (*aspectsFlag) Type() string { return "ASPECTS" }

func (f *aspectsFlag) Set(list string) (err error) {
	*f, err = query.ParseAspects(list)
	return err
}

func (f *aspectsFlag) String() string {
	var names []string
	for _, a := range *f {
		names = append(names, a.Name)
	}
	return strings.Join(names, ",")
}

// by adds --by to cmd.
func by(cmd *cobra.Command, otherwise string) *aspectsFlag {
	f := new(aspectsFlag)
	if otherwise != "" {
		*f = query.By(otherwise)
	}
	cmd.Flags().Var(f, "by", "group by these, in order")
	_ = cmd.RegisterFlagCompletionFunc("by",
		func(_ *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
			for _, name := range query.AspectNames() {
				names = append(names, typed[:strings.LastIndexByte(typed, ',')+1]+strings.TrimSuffix(name, "KEY"))
			}
			return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		})
	return f
}

// A limitFlag is a count of one or more.
type limitFlag int

func (*limitFlag) Type() string     { return "N" }
func (f *limitFlag) String() string { return strconv.Itoa(int(*f)) }

func (f *limitFlag) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return errors.New("want a number from 1 up")
	}
	*f = limitFlag(n)
	return nil
}

// limit adds --limit to cmd.
func limit(cmd *cobra.Command, otherwise int, usage string) *int {
	cmd.Flags().Var((*limitFlag)(&otherwise), "limit", usage)
	return &otherwise
}
