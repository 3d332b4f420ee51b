package main

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/query/files"
	"github.com/lcttrace/lcttrace/internal/show/export"
	"github.com/lcttrace/lcttrace/internal/show/export/pprof"
)

// exports makes cmd a command that saves what write makes of a trace. Few formats
// have a place for loss and thinning, so those go to standard error.
func exports(
	cmd *cobra.Command,
	out string,
	write func(io.Writer, *reading, *files.Trace) (*query.Totals, error),
) *cobra.Command {
	writes(cmd, out)
	reads(cmd, 0, func(r *reading, t *files.Trace, args []string) error {
		return save(cmd, args, func(w io.Writer) error {
			totals, err := write(w, r, t)
			if err == nil {
				sayCaveats(cmd, explain.NewTotals(totals))
			}
			return err
		})
	}).filters()
	return cmd
}

func sayCaveats(cmd *cobra.Command, t explain.Totals) {
	for _, caveat := range t.Caveats() {
		say(cmd, caveat)
	}
	if t.NoCauses != "" {
		say(cmd, t.NoCauses)
	}
}

func newPprof() *cobra.Command {
	cmd := &cobra.Command{
		Use: "pprof --out FILE [flags] TRACE...", Short: "Write a pprof profile",
		Long: "Pprof writes the stacks of one side, with the lock and the other side as labels.",
		Example: `  lcttrace pprof --out holders.pprof lcttrace.lct
  go tool pprof -tags holders.pprof`,
	}
	side := cmd.Flags().String("side", "holder", "holder, waiter, root, cause or path")
	labels := cmd.Flags().StringSlice("labels", nil, "further `ASPECTS` to add as labels")
	lockFrame := cmd.Flags().Bool("lock-frame", false, "add the lock as the innermost frame")
	_ = cmd.RegisterFlagCompletionFunc("side",
		cobra.FixedCompletions([]string{"holder", "waiter", "root", "cause", "path"},
			cobra.ShellCompDirectiveNoFileComp))
	return exports(cmd, "", func(w io.Writer, r *reading, t *files.Trace) (*query.Totals, error) {
		b, err := pprof.New(pprof.Side(*side), *labels)
		if err != nil {
			return nil, err
		}
		totals, err := t.Analyze(r.filter, b.Observer())
		if err != nil {
			return nil, err
		}
		if why := explain.WhyNoPaths(totals); why != "" && pprof.Side(*side) == pprof.Path {
			say(cmd, why)
		}
		return totals, b.Profile(totals, *lockFrame).Write(w)
	})
}

func newChrome() *cobra.Command {
	cmd := &cobra.Command{
		Use: "chrome --out FILE [flags] TRACE...", Short: "Write Chrome trace JSON, for Perfetto",
		Example: "  lcttrace chrome --from 2s --to 3s --out trace.json lcttrace.lct",
	}
	return exports(cmd, "", func(w io.Writer, r *reading, t *files.Trace) (*query.Totals, error) {
		c := export.NewChrome(w)
		totals, err := t.Analyze(r.filter, c.Observer())
		return totals, cmp.Or(err, c.Close())
	})
}

func exportsTree(cmd *cobra.Command, otherwise string, write func(io.Writer, *query.Tree) error) *cobra.Command {
	aspects := by(cmd, otherwise)
	return exports(cmd, "-", func(w io.Writer, r *reading, t *files.Trace) (*query.Totals, error) {
		tree := query.NewTree(*aspects, query.Measure{})
		totals, err := t.Analyze(r.filter, tree.Observer())
		if err != nil {
			return nil, err
		}
		return totals, write(w, tree)
	})
}

func newFolded() *cobra.Command {
	return exportsTree(&cobra.Command{
		Use: "folded [flags] TRACE...", Short: "Write folded stacks, for flame graph tools",
		Example: "  lcttrace folded --by waiter-stack,lock lcttrace.lct > waiters.folded",
	}, "lock,holder-stack", export.Folded)
}

func newCSV() *cobra.Command {
	return exportsTree(&cobra.Command{
		Use: "csv [flags] TRACE...", Short: "Write a table of waiting as CSV",
		Example: "  lcttrace csv --by lock,holder-line --out holders.csv lcttrace.lct",
	}, "lock,holder,waiter", export.CSV)
}
