package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/lcttrace/lcttrace/internal/demo"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/launch"
	"github.com/lcttrace/lcttrace/internal/launch/instrument"
	"github.com/lcttrace/lcttrace/internal/outfile"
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
		if err := outfile.Check(*out); err != nil {
			return err
		}
		say(cmd, fmt.Sprintf("building a price service, to load it on loopback for %v", *length))
		err := launchDemo(cmd, *out, *length, *fixed)
		if err != nil {
			say(cmd, "running a swapped copy instead, since that failed: "+err.Error())
			err = outfile.Write(*out, func(w io.Writer) error {
				served, err := demo.Run(w, *length, *fixed)
				say(cmd, "it served "+spell.Plural(served, "request"))
				return err
			})
		}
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

// launchDemo runs the demo as "lcttrace run" would. That needs a Go toolchain.
func launchDemo(cmd *cobra.Command, out string, length time.Duration, fixed bool) error {
	dir, err := instrument.Demo.Dir()
	if err != nil {
		return err
	}
	if err := demo.WriteModule(dir); err != nil {
		return err
	}
	args := []string{"-C", dir, ".", fmt.Sprint("-duration=", length), fmt.Sprint("-fixed=", fixed)}
	result, err := launch.Run(args, launch.Options{Out: out, Say: func(s string) { say(cmd, s) }})
	if err == nil && (result.Code != 0 || !result.Recorded) {
		return exitError(result.Exit)
	}
	return err
}
