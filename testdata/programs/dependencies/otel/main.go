// Otel begins its own traces. It prints the name of each request, and the IDs of the span that stands for it.
package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	tasks "runtime/trace"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

var tracer = sdk.NewTracerProvider(
	sdk.WithResource(resource.NewSchemaless(attribute.String("service.name", "the shop")))).Tracer("")

func start(ctx context.Context, kind trace.SpanKind) context.Context {
	ctx, _ = tracer.Start(ctx, "", trace.WithSpanKind(kind))
	return ctx
}

// serve has spans of its own, which do not stand for the request.
func serve(name string, ctx context.Context) {
	ids := trace.SpanContextFromContext(ctx)
	fmt.Printf("%s: %s %s the shop\n", name, ids.TraceID(), ids.SpanID())
	start(ctx, trace.SpanKindInternal)
	start(ctx, trace.SpanKindClient)
	time.Sleep(200 * time.Millisecond)
}

func main() {
	background := context.Background()
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		start(r.Context(), trace.SpanKindInternal)
		ctx := start(r.Context(), trace.SpanKindServer)
		_, part := tasks.NewTask(ctx, "part") // which must not take the span too
		fmt.Println("part: ")
		time.Sleep(200 * time.Millisecond)
		part.End()
		serve("GET", ctx)
	}))
	http.Get(server.URL)
	server.Close()

	ctx, task := tasks.NewTask(start(background, trace.SpanKindConsumer), "given")
	serve("given", ctx)
	task.End()

	ctx, task = tasks.NewTask(background, "started")
	start(ctx, trace.SpanKindClient)
	serve("started", start(ctx, trace.SpanKindInternal))
	task.End()
}
