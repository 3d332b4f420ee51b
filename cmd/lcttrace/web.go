package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/lcttrace/lcttrace/internal/query"
	"github.com/lcttrace/lcttrace/internal/query/files"
	"github.com/lcttrace/lcttrace/internal/show/web"
)

func newHTML() *cobra.Command {
	cmd := &cobra.Command{
		Use: "html --out FILE [flags] TRACE...", Short: "Write the interactive report as one file",
		Example: "  lcttrace html --out report.html lcttrace.lct",
	}
	noSource := cmd.Flags().Bool("no-source", false, "leave out the source of the critical sections")
	return exports(cmd, "", func(w io.Writer, r *reading, t *files.Trace) (*query.Totals, error) {
		o := web.Options{Filter: r.filter, Excerpt: r.finder.Excerpt}
		if *noSource {
			o.Excerpt = nil
		}
		return web.Write(w, t, o)
	})
}

func newView() *cobra.Command {
	cmd := &cobra.Command{
		Use: "view [flags] TRACE...", Short: "Open the interactive report in a browser",
		Example: "  lcttrace view lcttrace.lct\n  lcttrace view --port 8081 --no-browser traces/",
	}
	port := cmd.Flags().Uint16("port", 0, "serve on this loopback `PORT`, not on any free one")
	noBrowser := cmd.Flags().Bool("no-browser", false, "only print the address")
	reads(cmd, 0, func(r *reading, t *files.Trace, _ []string) error {
		handler, err := web.NewHandler(t, web.Options{Filter: r.filter, Excerpt: r.finder.Excerpt})
		if err != nil {
			return err
		}
		r.mentionStale()
		l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", *port))
		if err != nil {
			return err
		}
		address := "http://" + l.Addr().String() + "/"
		say(cmd, "serving "+address+" until Ctrl-C")
		if !*noBrowser {
			go func() {
				if err := web.Browse(address); err != nil {
					say(cmd, "cannot open a browser: "+err.Error())
				}
			}()
		}
		return (&http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}).Serve(l)
	}).filters()
	return cmd
}
