package instrument

import (
	"fmt"
	"regexp"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

// A dependency is a package outside the standard library that has edits.
//
// Under -coverpkg the edits are made after the counters have been added, after a brace or a
// colon that opens a block, and before the statement that follows a block. A pattern must allow for that.
type dependency struct {
	records  format.Omitted // what a trace lacks without the edits
	variants []variant      // the first that fits is used
	glue     glueFile       // that the edits call, if they need more than the package imports
}

// A variant is the edits for some versions, all to one file. They apply together or not at all.
type variant []edit

// dependencies has them by import path. One that ends in no major version stands for all that have no entry.
//
// A request's name must never be text that a client has sent. So a router's hook goes where
// the pattern comes out of its table of routes.
var dependencies = map[string]dependency{
	"golang.org/x/sync/semaphore": {format.OmittedPools, []variant{{
		{acquire, `s\.cur \+= n`, "$0; " + semaphore + ".Ask(n, false)"},
		{acquire, `s\.waiters\.PushBack\(w\)`, "$0; " + semaphore + ".Ask(s.cur, true)"},
		{acquire, `^\tcase <-ready:`, "$0 " + semaphore + ".Ask(n, false);"},
		{"func (s *Weighted) TryAcquire(", `s\.cur \+= n`, "$0; " + semaphore + ".Ask(n, false)"},
		{"func (s *Weighted) Release(", `s\.cur -= n`, "$0; " + semaphore + ".GiveBack(n, 0, s.waiters.Len() > 0)"},
	}}, ""},
	"google.golang.org/grpc": {format.OmittedRequests, []variant{
		{{"func (s *Server) processRPC(", body, // from 1.84
			beginCall("ctx", traceparents, "sd.ClientStreams || sd.ServerStreams", isKnown)}},
		{
			{"func (s *Server) processUnaryRPC(ctx ", body, beginCall("ctx", traceparents, "false", "true")},
			{"func (s *Server) processStreamingRPC(ctx ", body, beginCall("ctx", traceparents, "true", isKnown)},
		},
		{ // before 1.59
			{"func (s *Server) processUnaryRPC(", body, beginCall("stream.Context()", "nil", "false", "true")},
			{"func (s *Server) processStreamingRPC(", body, beginCall("stream.Context()", "nil", "true", isKnown)},
		},
	}, ""},
	"connectrpc.com/connect": {format.OmittedRoutes, []variant{{
		{"func (h *Handler) ServeHTTP(", `^func .* (\w+) \*http\.Request\) \{`,
			"$0 http.LcttraceProcedure($1, h.spec.Procedure, h.spec.StreamType != StreamTypeUnary);"},
	}}, ""},
	"connectrpc.com/connect/v2": {}, // it leaves HTTP to the next
	"connectrpc.com/connect/v2/connecthttp": {format.OmittedRoutes, []variant{{ // a handler's own spec may have a URL
		{"func Mount(", `mux\.Handle\(spec\.Procedure, (.*)\)`,
			"mux.Handle(spec.Procedure, " +
				"http.LcttraceProcedureHandler($1, spec.Procedure, spec.StreamType != connect.StreamTypeUnary))"},
	}}, ""},
	"golang.org/x/net/http2": {format.OmittedRequests, []variant{
		{runHandler, {"func (w *responseWriter) FlushError(", body, flush}},
		{runHandler, {"func (w *responseWriter) Flush(", body, flush}},
		{ // from Go 1.27, where it hands the connection to package http
			{"func (s *Server) serveConn(", `serveConnFunc\(ctx, c, (opts\.handler\(\))`,
				"serveConnFunc(ctx, c, http.LcttraceHandler($1)"},
		},
	}, ""},
	"github.com/valyala/fasthttp": {format.OmittedRequests, []variant{
		{{"func (s *Server) serveConnCounted(", callHandler, serveFast}},
		{{"func (s *Server) serveConn(", callHandler, serveFast}},
	}, "fasthttp"},
	"github.com/fasthttp/router": {format.OmittedRoutes, []variant{{
		{"func (r *Router) Handle(", body, "$0 handler = lcttraceRouted(path, handler);"},
	}}, "router"},
	"github.com/gofiber/fiber": {format.OmittedRoutes, []variant{
		{fiberNext, {"func (app *App) nextCustom(", each + `c\.setRoute\(route\)`, fiberNext.with}},
		{fiberNext}, // before version 3
	}, "fiber"},
	"go.opentelemetry.io/otel/sdk/trace": {format.OmittedSpans, []variant{{
		{"func (tr *tracer) Start(", `(\w+) := tr\.newSpan\(.*`, "$0; lcttraceStarted($1, config.SpanKind())"},
	}}, "otel"},
	"github.com/go-chi/chi": {format.OmittedRoutes, []variant{{
		{"func (mx *Mux) routeHTTP(", `\bh\.ServeHTTP\(w, r\)`,
			"if http.LcttraceIsRecording() { http.LcttraceRoute(r, rctx.RoutePattern()) }; $0"},
	}}, ""},
	"github.com/gorilla/mux": {format.OmittedRoutes, []variant{{
		{"func (r *Router) ServeHTTP(", `handler = match\.Handler`, "$0; if match.Route != nil { " +
			"pattern, _ := match.Route.GetPathTemplate(); http.LcttraceRoute(req, pattern) }"},
	}}, ""},
	"github.com/julienschmidt/httprouter": {format.OmittedRoutes, []variant{{
		{"func (r *Router) Handle(", body, "$0 if next := handle; next != nil { handle = func(w http.ResponseWriter, " +
			"r *http.Request, p Params) { http.LcttraceRoute(r, path); next(w, r, p) } };"},
	}}, ""},
	"github.com/emicklei/go-restful": {format.OmittedRoutes, []variant{{
		{"func (c *Container) dispatch(", `route\.wrapRequestResponse\(.*`,
			"$0; http.LcttraceRoute(httpRequest, route.Path)"},
	}}, ""},
	"github.com/gin-gonic/gin": {format.OmittedRoutes, []variant{{
		{"func (engine *Engine) handleHTTPRequest(", `c\.fullPath = value\.fullPath`,
			"$0; http.LcttraceRoute(c.Request, c.fullPath)"},
	}}, ""},
	"github.com/labstack/echo": {format.OmittedRoutes, []variant{ // its Context.Path may be the client's URL
		{{echoFind, `ctx\.path = (rPath|currentNode\.ppath)`, echoRoute}},
		{ // before 4.2
			{echoFind, `\n\tctx\.pnames = cn\.pnames`, echoRoute},
			{echoFind, `\n\t\tctx\.pnames = cn\.pnames`, echoRoute},
		},
		{{"func (c *Context) InitializeRoute(", `c\.path = ri\.Path`, // from version 5
			"$0; http.LcttraceRoute(c.request, ri.Path)"}},
	}, ""},
}

const (
	body = `^func [^{]*\{` // up to where a function's body begins

	acquire   = "func (s *Weighted) Acquire("
	semaphore = "sync.LcttraceSemaphore(&s.mu)"

	isKnown      = "sd != s.opts.unknownStreamDesc" // or else the client has made up the method's name
	traceparents = `metadata.ValueFromIncomingContext(ctx, "traceparent")`

	flush = "$0 http.LcttraceFlush();"

	callHandler = `\bs\.Handler\(ctx\)`
	serveFast   = "lcttraceBegun := ctx.lcttraceBegin(); $0; lcttraceEndRequest(lcttraceBegun)"

	echoFind  = "func (r *Router) Find("
	echoRoute = "$0; http.LcttraceRoute(ctx.request, ctx.path)"
)

var (
	runHandler = edit{"func (sc *serverConn) runHandler(", `\bhandler\(rw, req\)`,
		"defer http.LcttraceBegin(req).End(); $0"}
	fiberNext = edit{"func (app *App) next(", each + `c\.route = route`, "$0; route.lcttraceChosen()"}
)

// beginCall returns the replacement that begins a call of gRPC's on a condition. Its arguments are expressions.
func beginCall(ctx, traceparents, isStream, condition string) string {
	return fmt.Sprintf("$0 if http.LcttraceIsRecording() && %s { defer http.LcttraceBeginCall(%s, streamKey{}, "+
		"stream.Method(), %s, %s).End() };", condition, ctx, isStream, traceparents)
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

func dependencyAt(importPath string) (d dependency, ok bool) {
	if d, ok = dependencies[importPath]; !ok {
		d = dependencies[majorVersion.ReplaceAllString(importPath, "")]
	}
	return d, d.variants != nil
}
