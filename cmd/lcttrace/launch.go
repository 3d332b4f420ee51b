package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/launch"
	"github.com/lcttrace/lcttrace/internal/launch/instrument"
	"github.com/lcttrace/lcttrace/internal/outfile"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/record"
	"github.com/lcttrace/lcttrace/internal/record/process"
	"github.com/lcttrace/lcttrace/internal/show/report"
)

func newRun() *cobra.Command {
	return records(&cobra.Command{
		Use: "run [flags] [go flags] PACKAGE [args]", Short: "Run a program with every lock traced, and report",
		Long: `Run is go run with every sync.Mutex and RWMutex traced, in dependencies and the
standard library too. It changes none of your files. When the program ends, in
whatever way, it prints the report to standard error and keeps the exit status.`,
		Example: `  lcttrace run ./cmd/server -port 8080
  lcttrace run --out before.lct --mode all -race .`,
	}, launch.Run, endAtOperand)
}

func newTest() *cobra.Command {
	return records(&cobra.Command{
		Use: "test [flags] [go test flags] [packages]", Short: "Run tests with every lock traced, and report",
		Long: "Test is go test with every lock traced. It merges the packages into one trace,\n" +
			"and never replays a cached result.",
		Example: `  lcttrace test ./...
  lcttrace test -run '^$' -bench Parallel ./cache`,
	}, launch.Test, endAtArgs)
}

// A flagsEnd says where, before any "--", the arguments stop being a wrapper's business.
type flagsEnd int

const (
	endAtOperand flagsEnd = iota // the program's own arguments follow it
	endAtArgs                    // at -args
)

// ownFlags parses the flags in args that are cmd's, and returns the rest.
func ownFlags(cmd *cobra.Command, args []string, end flagsEnd) (rest []string, err error) {
	var own []string
	for len(args) > 0 && args[0] != "--" {
		goFlag, _, isFlag := instrument.CutFlag(args)
		if goFlag.Name == "args" || !isFlag && end == endAtOperand {
			break
		}
		words := max(len(goFlag.Words), 1)
		ours := cmd.Flags().Lookup(goFlag.Name)
		if args[0] == "-h" || ours != nil && strings.HasPrefix(args[0], "--") {
			if ours != nil && ours.NoOptDefVal == "" && !strings.Contains(args[0], "=") {
				words = min(2, len(args))
			}
			own = append(own, args[:words]...)
		} else {
			rest = append(rest, args[:words]...)
		}
		args = args[words:]
	}
	return append(rest, args...), cmd.Flags().Parse(own)
}

// wraps makes cmd a command that passes on to run what it does not know itself.
func wraps(cmd *cobra.Command, end flagsEnd, run func(rest []string) (launch.Result, error)) *cobra.Command {
	cmd.DisableFlagParsing = true
	cmd.Flags().SortFlags = false
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		rest, err := ownFlags(cmd, args, end)
		if err != nil {
			return err
		}
		if help, _ := cmd.Flags().GetBool("help"); help {
			return cmd.Help()
		}
		result, err := run(rest)
		if err != nil && result.Code != 0 {
			say(cmd, err.Error())
		} else if err != nil {
			return err
		}
		return exitError(result.Exit)
	}
	return cmd
}

// requestFlag adds --request to a command that builds.
func requestFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringSlice("request", nil, "count each call of a `FUNCTION,...` as a request")
}

// A launcher is launch.Run or launch.Test.
type launcher func(args []string, o launch.Options) (launch.Result, error)

// records makes cmd a command that records what start runs, and reports on it.
func records(cmd *cobra.Command, start launcher, end flagsEnd) *cobra.Command {
	f := cmd.Flags()
	out := f.String("out", "lcttrace.lct", "write the trace to `FILE`")
	f.String("mode", "", "`MODE` is contended (the default), or all")
	f.String("only", "", "limit mode all to locking functions that contain a `TEXT,...`")
	f.String("min-wait", "", "leave out waits shorter than `DURATION`")
	f.String("rate", "", "thin a lock beyond `N` events a second, or unlimited")
	sleeps := f.Bool("sleeps", false, "sample as often as can be, and name a holder's sleep as the root")
	requests := requestFlag(cmd)
	quiet := f.Bool("quiet", false, "print no report")
	return wraps(cmd, end, func(rest []string) (launch.Result, error) {
		o := launch.Options{
			Out:      *out,
			Settings: record.Environment(),
			HTTP:     os.Getenv(process.HTTPEnv) != "",
			Requests: *requests,
			Say:      func(s string) { say(cmd, s) },
		}
		for _, name := range []string{"mode", "only", "min-wait", "rate"} {
			if f.Changed(name) {
				o.Settings[strings.ReplaceAll(name, "-", "_")], _ = f.GetString(name)
			}
		}
		o.Settings["out"] = *out
		if *sleeps {
			o.Settings["sleeps"] = "on"
		}
		if err := cmp.Or(record.Check(o.Settings), outfile.Check(*out)); err != nil {
			return launch.Result{}, err
		}
		result, err := start(rest, o)
		if err == nil && result.Recorded && !*quiet {
			fmt.Fprintln(cmd.ErrOrStderr())
			err = reportOn(cmd, cmd.ErrOrStderr(), *out)
		}
		return result, err
	})
}

// reportOn prints the report of a trace that was just written.
func reportOn(cmd *cobra.Command, w io.Writer, name string) error {
	t, err := (&reading{cmd: cmd}).open([]string{name})
	if err != nil {
		return err
	}
	defer t.Close()
	screen, err := report.NewScreen(t, query.Filter{}, report.ScreenOptions{})
	if err == nil {
		_, err = fmt.Fprintf(w, "%s\nThe trace is in %s\n", render(w, screen), spell.Clean(name))
	}
	return err
}

func newBuild() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build [flags] [go build flags] [packages]",
		Short: "Build a program that records when LCTTRACE_OUT is set",
		Example: `  lcttrace build -o server ./cmd/server
  LCTTRACE_OUT=server.lct ./server`,
	}
	http := cmd.Flags().Bool("http", false, "link the endpoints that LCTTRACE_HTTP turns on")
	requests := requestFlag(cmd)
	return wraps(cmd, endAtArgs, func(rest []string) (launch.Result, error) {
		o := launch.Options{HTTP: *http, Requests: *requests, Say: func(s string) { say(cmd, s) }}
		return launch.Build(rest, o)
	})
}

func newExec() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "exec [flags] -- COMMAND [args]",
		Short: "Run a command, such as make, in which go builds with the recorder",
		Long: `Exec runs a command in which every go build, install, run and test that is found
on the PATH is instrumented. What it builds records only when LCTTRACE_OUT is set.
Tools that are named as package@version, or run by go generate, are built as usual.`,
		Example: "  lcttrace exec -- make release",
	}
	http := cmd.Flags().Bool("http", false, "link the endpoints that LCTTRACE_HTTP turns on")
	requests := requestFlag(cmd)
	return wraps(cmd, endAtOperand, func(rest []string) (launch.Result, error) {
		if len(rest) > 0 && rest[0] == "--" {
			rest = rest[1:]
		}
		if len(rest) == 0 {
			return launch.Result{}, errors.New(`no command given: try "lcttrace exec -- make"`)
		}
		o := launch.Options{HTTP: *http, Requests: *requests, Say: func(s string) { say(cmd, s) }}
		return launch.Command(rest, o)
	})
}

// standIn is the go command, inside "lcttrace exec".
func standIn(args []string) launch.Exit {
	say := func(text string) { fmt.Fprintln(os.Stderr, "lcttrace:", spell.Clean(text)) }
	result, err := launch.StandIn(args, say)
	if err != nil {
		say(err.Error())
		return launch.Exit{Code: cmp.Or(result.Code, exitTrouble)}
	}
	return result.Exit
}

func newClean() *cobra.Command {
	return &cobra.Command{
		Use: "clean", Short: "Remove the instrumented standard library, and cached names", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := instrument.Clean()
			if err == nil {
				say(cmd, "removed "+dir)
			}
			return err
		},
	}
}
