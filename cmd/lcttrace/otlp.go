package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lcttrace/lcttrace/internal/explain"
	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query/files"
	"github.com/lcttrace/lcttrace/internal/show/export/otlp"
)

func newOTLP() *cobra.Command {
	cmd := &cobra.Command{
		Use: "otlp --out FILE|URL [flags] TRACE...", Short: "Export the paths of slow requests as OpenTelemetry spans",
		Long: `Otlp makes each step of a slow request a child of that request's own span, so that
your tracing system shows the lock, its holder and the holder's line. It writes
OTLP's JSON to a file or, given a URL, sends it to a collector by OTLP/HTTP.`,
		Example: `  lcttrace otlp --out spans.json lcttrace.lct
  lcttrace otlp --out http://localhost:4318 --from 14:03 --to 14:05 traces/`,
	}
	writes(cmd, "")
	f := cmd.Flags()
	f.Lookup("out").Usage = "write to `FILE`, or - for standard output, or send to a URL"
	headers := f.StringArray("header", nil, "send the header `NAME=VALUE`; may be repeated")
	minLatency := f.Duration("min-latency", 10*time.Millisecond, "only requests that took `DURATION` or more")
	id := traceID(cmd)
	reads(cmd, 0, func(r *reading, t *files.Trace, args []string) error {
		o := otlp.Options{Filter: r.filter, TraceID: string(*id), MinLatency: *minLatency}
		collector, err := collectorOf(cmd, *headers)
		if err != nil {
			return err
		}
		var summary otlp.Summary
		if collector != nil {
			summary, err = collector.Send(t, o)
		} else {
			err = save(cmd, args, func(w io.Writer) (err error) {
				summary, err = otlp.Write(w, t, o)
				return err
			})
		}
		if err == nil {
			sayExported(cmd, summary, o)
		}
		return err
	}).filters()
	return cmd
}

// collectorOf returns the collector that --out names, or nil for a file.
func collectorOf(cmd *cobra.Command, headers []string) (*otlp.Collector, error) {
	out, _ := cmd.Flags().GetString("out")
	if !strings.Contains(out, "://") {
		return nil, nil
	}
	address, err := url.Parse(out)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("--out: want a URL for OTLP/HTTP, such as http://localhost:4318")
	}
	c := &otlp.Collector{URL: address, Header: http.Header{}, Warn: func(text string) { say(cmd, text) }}
	for _, header := range headers {
		name, value, ok := strings.Cut(header, "=")
		if !ok {
			return nil, errors.New("--header: want NAME=VALUE")
		}
		c.Header.Add(name, value)
	}
	return c, nil
}

func sayExported(cmd *cobra.Command, s otlp.Summary, o otlp.Options) {
	if s.Lost > 0 || s.Truncated || s.Omissions != nil {
		sayCaveats(cmd, explain.NewTotals(s.Totals))
	}
	switch why := explain.WhyNoPaths(s.Totals); {
	case s.Spans > 0:
		say(cmd, "exported "+spell.Plural(s.Spans, "span")+", for "+spell.Plural(s.Requests, "request"))
	case why != "":
		say(cmd, "no spans. "+why)
	case s.Kept == 0:
		say(cmd, "no spans: no request has kept a span of OpenTelemetry's SDK, or a traceparent header")
	default:
		const text = "no spans: of %s with a trace ID, none that was chosen had a sampled span and took %s or more"
		say(cmd, fmt.Sprintf(text, spell.Plural(s.Kept, "request"), spell.Duration(int64(o.MinLatency))))
	}
}

// A traceIDFlag is a trace ID in 32 digits, or "".
type traceIDFlag string

// traceIDForms has an ID as tracing systems show it, some without its leading zeros, and a whole traceparent.
var traceIDForms = regexp.MustCompile(`^(?:([0-9a-f]{16,32})|[0-9a-f]{2}-([0-9a-f]{32})-[0-9a-f-]+)$`)

func (*traceIDFlag) Type() string     { return "ID" }
func (f *traceIDFlag) String() string { return string(*f) }

func (f *traceIDFlag) Set(text string) error {
	m := traceIDForms.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if m == nil {
		return errors.New("want 32 hexadecimal digits, or a traceparent header")
	}
	*f = traceIDFlag(fmt.Sprintf("%032s", m[1]+m[2]))
	return nil
}

// traceID adds --trace-id to cmd.
func traceID(cmd *cobra.Command) *traceIDFlag {
	f := new(traceIDFlag)
	cmd.Flags().Var(f, "trace-id", "only the requests of the OpenTelemetry trace with this ID")
	return f
}
