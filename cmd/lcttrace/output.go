package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	xterm "golang.org/x/term"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/outfile"
	"github.com/lcttrace/lcttrace/internal/show/term"
)

// A document is a report that is also its own JSON.
type document interface{ Print(*term.Page) }

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && xterm.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

func render(w io.Writer, d document) string {
	page := term.Page{Color: isTerminal(w) && os.Getenv("NO_COLOR") == ""}
	d.Print(&page)
	return page.String()
}

// prints adds --json to cmd.
func prints(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print JSON")
}

// show prints d, unless making it failed with err.
func show(cmd *cobra.Command, d document, err error) error {
	out := cmd.OutOrStdout()
	if err != nil {
		return err
	}
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(d)
	}
	_, err = io.WriteString(out, render(out, d))
	return err
}

// writes adds --out to cmd. Where it has no default it is required.
func writes(cmd *cobra.Command, otherwise string) {
	cmd.Flags().StringP("out", "o", otherwise, "write to `FILE`, or - for standard output")
	if otherwise == "" {
		_ = cmd.MarkFlagRequired("out")
	}
}

// save writes cmd's output file, which must not be one of its inputs.
func save(cmd *cobra.Command, inputs []string, fill func(io.Writer) error) error {
	name, _ := cmd.Flags().GetString("out")
	switch name {
	case "-":
		return fill(cmd.OutOrStdout())
	case "":
		return errors.New("--out needs a file name")
	}
	out, _ := os.Stat(name)
	for _, input := range inputs {
		if in, _ := os.Stat(input); os.SameFile(in, out) {
			return fmt.Errorf("--out %s would overwrite the input", name)
		}
	}
	return outfile.Write(name, fill)
}

// progressOn returns a function that shows how far a long read has come, if w
// is a terminal. It leaves the cursor on a line that anything may overwrite.
func progressOn(w io.Writer) func(done, all int64) {
	if !isTerminal(w) {
		return nil
	}
	next := time.Now().Add(500 * time.Millisecond)
	shown := false
	return func(done, all int64) {
		if done >= all && shown {
			fmt.Fprint(w, "\x1b[K")
			shown = false
		} else if done < all && time.Now().After(next) {
			fmt.Fprintf(w, "reading %s: %s\x1b[K\r", spell.Bytes(all), spell.Percent(done, all))
			next = time.Now().Add(100 * time.Millisecond)
			shown = true
		}
	}
}
