package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/lcttrace/lcttrace/internal/demo"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/show/outfile"
)

func newDemo() *cobra.Command {
	cmd := &cobra.Command{
		Use: "demo", Short: "Trace a small HTTP service that has a contention bug", Args: cobra.NoArgs,
		Example: `  lcttrace demo
  lcttrace demo --fixed --out fixed.lct && lcttrace diff demo.lct fixed.lct`,
	}
	out := cmd.Flags().String("out", "demo.lct", "write the trace to `FILE`")
	fixed := cmd.Flags().Bool("fixed", false, "run the service with the bug fixed")
	length := cmd.Flags().Duration("duration", 2*time.Second, "how long to load it")
	cmd.RunE = func(*cobra.Command, []string) error {
		err := outfile.Write(*out, func(w io.Writer) error {
			say(cmd, fmt.Sprintf("loading a price service on loopback for %v", *length))
			served, err := demo.Run(w, *length, *fixed)
			say(cmd, "it served "+spell.Plural(served, "request"))
			return err
		})
		if err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout())
		if err := reportOn(cmd, cmd.OutOrStdout(), *out); err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Next: lcttrace list Shop.mu %[1]s, or lcttrace view %[1]s\n",
			spell.Clean(*out))
		return err
	}
	return cmd
}
