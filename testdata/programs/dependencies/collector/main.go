// Collector runs the OTLP receiver of OpenTelemetry's collector. It prints its URL, and then the name and the parent
// of each span that it accepts. Its argument says how it behaves.
package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"

	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
	"go.opentelemetry.io/collector/receiver/otlpreceiver"
	"go.opentelemetry.io/collector/receiver/receivertest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var calls int

func consume(_ context.Context, traces ptrace.Traces) error {
	calls++
	switch {
	case os.Args[1] == "refusing":
		return consumererror.NewPermanent(errors.New("no such tenant"))
	case os.Args[1] == "busy" && calls == 1:
		return errors.New("the queue is full")
	}
	for _, resource := range traces.ResourceSpans().All() {
		for _, span := range resource.ScopeSpans().At(0).Spans().All() {
			fmt.Println(span.TraceID(), span.ParentSpanID(), span.Name())
		}
	}
	return nil
}

// partly stands before the receiver, which never reports a partial success itself.
func partly(receiver *url.URL) string {
	answer := ptraceotlp.NewExportResponse()
	answer.PartialSuccess().SetRejectedSpans(1)
	answer.PartialSuccess().SetErrorMessage("too old")
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		httputil.NewSingleHostReverseProxy(receiver).ServeHTTP(httptest.NewRecorder(), r)
		w.Write(must(answer.MarshalJSON()))
	})).URL
}

func main() {
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	free.Close()
	settings := map[string]any{"endpoint": free.Addr().String()}
	if limit := map[string]int{"small": 1500, "tiny": 100}[os.Args[1]]; limit > 0 {
		settings["max_request_body_size"] = limit
	}
	ctx, factory := context.Background(), otlpreceiver.NewFactory()
	config := factory.CreateDefaultConfig()
	must(0, confmap.NewFromStringMap(map[string]any{"protocols": map[string]any{"http": settings}}).Unmarshal(config))
	next := must(consumer.NewTraces(consume))
	receiver := must(factory.CreateTraces(ctx, receivertest.NewNopSettings(factory.Type()), config, next))
	must(0, receiver.Start(ctx, componenttest.NewNopHost()))

	address := "http://" + free.Addr().String()
	if os.Args[1] == "partial" {
		address = partly(must(url.Parse(address)))
	}
	fmt.Println(address)
	os.Stdin.Read(make([]byte, 1))
}
