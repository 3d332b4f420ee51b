package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/query/files"
	"github.com/lcttrace/lcttrace/internal/show/report"
	"github.com/lcttrace/lcttrace/internal/trace/exectrace"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/text"
)

func newSummary() *cobra.Command {
	cmd := &cobra.Command{
		Use: "summary [flags] TRACE...", Short: "Count a trace's chunks, events, loss and stacks",
		Example: "  lcttrace summary lcttrace.lct",
	}
	prints(cmd)
	reads(cmd, 0, func(_ *reading, t *files.Trace, _ []string) error {
		d, err := report.NewSummary(t, t.Each, t.Size)
		return show(cmd, d, err)
	})
	return cmd
}

func newDump() *cobra.Command {
	cmd := &cobra.Command{
		Use: "dump [flags] TRACE...", Short: "Print a trace as text",
		Example: "  lcttrace dump lcttrace.lct | less",
	}
	writes(cmd, "-")
	reads(cmd, 0, func(_ *reading, t *files.Trace, args []string) error {
		err := save(cmd, args, func(w io.Writer) error {
			return t.Each(func(c *format.Chunk) error { return text.Dump(w, c) })
		})
		if err != nil {
			return err
		}
		totals, err := t.Analyze(query.Filter{}) // which finds what is missing between the chunks
		if err == nil {
			sayCaveats(cmd, explain.NewTotals(totals))
		}
		return err
	})
	return cmd
}

// converts makes cmd a command that writes a trace from one file of another kind.
func converts(cmd *cobra.Command, convert func(dst io.Writer, src io.Reader, name string) error) *cobra.Command {
	writes(cmd, "")
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		src := cmd.InOrStdin()
		if args[0] != "-" {
			f, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer f.Close()
			src = f
		}
		return save(cmd, args, func(w io.Writer) error {
			err := convert(w, src, filepath.Base(args[0]))
			if _, partly := errors.AsType[*exectrace.CutError](err); partly {
				say(cmd, fmt.Sprintf("warning: %s: %v", args[0], err))
			} else if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return nil
		})
	}
	return cmd
}

func newUndump() *cobra.Command {
	return converts(&cobra.Command{
		Use: "undump --out FILE TEXT", Short: "Turn the text form back into a trace",
		Example: "  lcttrace undump --out case.lct case.txt",
	}, func(dst io.Writer, src io.Reader, _ string) error { return text.Parse(dst, src) })
}

func newImport() *cobra.Command {
	return converts(&cobra.Command{
		Use: "import --out FILE EXECUTION_TRACE", Short: "Convert a Go execution trace or flight recorder snapshot",
		Long: `Import converts the output of runtime/trace. Such a trace has no lock addresses,
no waits that only spun, and no holder but the one that woke each waiter.`,
		Example: "  go test -trace go.trace && lcttrace import --out go.lct go.trace",
	}, exectrace.Convert)
}
