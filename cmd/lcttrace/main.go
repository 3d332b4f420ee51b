// Lcttrace finds lock contention in Go programs: which lock, who waited, who
// made them wait, and why that holder was slow. "lcttrace help" lists its commands.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	_ "github.com/lcttrace/lcttrace" // the recorder's source, for run, test and build
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/launch"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/temp"
)

// Exit statuses, beside those of a program that was run.
const (
	exitFailedCheck = 1
	exitTrouble     = 2
)

// An exitError ends the command with nothing more to say.
type exitError launch.Exit

func (e exitError) Error() string { return fmt.Sprint("exit status ", e.Code) }

func main() {
	if len(os.Args) > 1 && os.Args[1] == launch.ExecCommand {
		fmt.Fprintln(os.Stderr, "lcttrace:", launch.Exec(os.Args[2:]))
		os.Exit(exitTrouble)
	}
	if len(os.Args) > 1 && os.Args[1] == launch.ToolCommand {
		if err := launch.Tool(os.Args[2:]); err != nil {
			fmt.Fprintln(os.Stderr, "lcttrace:", err)
			os.Exit(exitTrouble)
		}
		os.Exit(0)
	}
	if launch.IsStandIn(os.Args[0]) {
		standIn(os.Args[1:]).Repeat()
	}
	// A streaming analysis has so little live memory that the collector would run
	// every few milliseconds. These pages are never touched.
	defer runtime.KeepAlive(make([]byte, 16<<20))
	temp.Guard(func(s syscall.Signal) { launch.KilledBy(s).Repeat() })
	execute(os.Args[1:], os.Stdin, os.Stdout, os.Stderr).Repeat()
}

func execute(args []string, stdin io.Reader, stdout, stderr io.Writer) launch.Exit {
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteC()
	if exit, ok := errors.AsType[exitError](err); ok || err == nil {
		return launch.Exit(exit)
	}
	say(cmd, err.Error())
	return launch.Exit{Code: exitTrouble}
}

// say writes one line to standard error.
func say(cmd *cobra.Command, text string) {
	fmt.Fprintln(cmd.ErrOrStderr(), "lcttrace:", spell.Clean(text))
}

func newRoot() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "lcttrace",
		Short: "Find lock contention in Go programs",
		Long:  "Lcttrace says which lock, who waited, who made them wait, and why that holder\nwas slow.",
		Example: `  lcttrace demo
  lcttrace run ./cmd/server
  lcttrace report lcttrace.lct`,
		SilenceErrors: true, SilenceUsage: true, DisableSuggestions: true,
	}
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Record:", []*cobra.Command{newDemo(), newRun(), newTest(), newBuild(), newExec(), newImport()}},
		{
			"Read:",
			[]*cobra.Command{
				newReport(),
				newList(),
				newRequests(),
				newHolds(),
				newDeadlocks(),
				newSleeps(),
				newDiff(),
				newCheck(),
				newTop(),
				newView(),
			},
		},
		{"Export:", []*cobra.Command{newHTML(), newPprof(), newChrome(), newOTLP(), newFolded(), newCSV()}},
		{"Inspect:", []*cobra.Command{newSummary(), newDump(), newUndump()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(newClean(), newVersion())
	return root
}

// version is set when a release archive is built.
var version string

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the versions of the tool and of its trace format", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			tool := version
			if info, ok := debug.ReadBuildInfo(); ok && tool == "" {
				tool = info.Main.Version
			}
			fmt.Fprintf(cmd.OutOrStdout(), "lcttrace %s, trace format %d, built with %s\n",
				tool, format.Version, runtime.Version())
		},
	}
}
