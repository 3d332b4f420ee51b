package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	xterm "golang.org/x/term"

	"github.com/lcttrace/lcttrace/internal/show/report"
	"github.com/lcttrace/lcttrace/internal/show/top"
)

func newTop() *cobra.Command {
	cmd := &cobra.Command{
		Use: "top [flags] URL|FILE", Short: "Watch a running program, or a growing trace", Args: cobra.ExactArgs(1),
		Example: `  lcttrace top http://127.0.0.1:6061
  lcttrace top --window 1m server.lct`,
	}
	var window top.Window
	cmd.Flags().DurationVar(&window.Length, "window", 5*time.Second, "how far back to look")
	every := cmd.Flags().Duration("every", time.Second, "how often to look")
	count := cmd.Flags().Uint("count", 0, "stop after `N` screens, and not at Ctrl-C")
	r := newReading(cmd)
	r.filters()
	_ = cmd.Flags().MarkHidden("from")
	_ = cmd.Flags().MarkHidden("to")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if window.Length <= 0 || *every <= 0 {
			return errors.New("--window and --every must be more than 0")
		}
		if r.hasClockTime() {
			return errors.New("--from and --to cannot be used here: --window chooses the time")
		}
		window.Target = args[0]
		window.Namer.Source = &r.finder
		for n := uint(1); ; n++ {
			var screen *report.Top
			err := window.Update()
			if err == nil {
				screen, err = report.NewTop(&window, r.filter, window.Age())
			}
			if err == nil {
				err = paint(cmd.OutOrStdout(), render(cmd.OutOrStdout(), screen))
			}
			if n == *count || err != nil && n == 1 {
				return err
			} else if err != nil { // the program may be restarting
				say(cmd, err.Error())
			}
			time.Sleep(*every)
		}
	}
	return cmd
}

// paint replaces what a terminal shows. Elsewhere it adds to it.
func paint(w io.Writer, text string) error {
	if isTerminal(w) {
		lines := strings.Split(text, "\n")
		if _, height, err := xterm.GetSize(int(w.(*os.File).Fd())); err == nil && height > 1 {
			lines = lines[:min(len(lines), height-1)]
		}
		text = "\x1b[H" + strings.Join(lines, "\x1b[K\n") + "\x1b[J"
	}
	_, err := fmt.Fprintln(w, text)
	return err
}
