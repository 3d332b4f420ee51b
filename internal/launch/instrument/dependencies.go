package instrument

import (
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
}

// A variant is the edits for some versions, all to one file. They apply together or not at all.
type variant []edit

// dependencies has them by import path, without a major version.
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
	}}},
	"google.golang.org/grpc": {format.OmittedRequests, []variant{
		{{"func (s *Server) processRPC(", body, // from 1.84, where streams come here too
			"$0 if http.LcttraceIsRecording() && !sd.ClientStreams && !sd.ServerStreams { " + beginCall + " };"}},
		{{"func (s *Server) processUnaryRPC(ctx ", body, "$0 if http.LcttraceIsRecording() { " + beginCall + " };"}},
		{{"func (s *Server) processUnaryRPC(", body, "$0 defer http.LcttraceBeginCall(stream.Method(), nil).End();"}},
	}},
	"golang.org/x/net/http2": {format.OmittedRequests, []variant{
		{
			{"func (sc *serverConn) runHandler(", `\bhandler\(rw, req\)`, "defer http.LcttraceBegin(req).End(); $0"},
			{"func (w *responseWriter) Flush(", body, "$0 http.LcttraceFlush();"},
		},
		{ // from Go 1.27, where it hands the connection to package http
			{"func (s *Server) serveConn(", `serveConnFunc\(ctx, c, (opts\.handler\(\))`,
				"serveConnFunc(ctx, c, http.LcttraceHandler($1)"},
		},
	}},
	"github.com/go-chi/chi": {format.OmittedRoutes, []variant{{
		{"func (mx *Mux) routeHTTP(", `\bh\.ServeHTTP\(w, r\)`,
			"if http.LcttraceIsRecording() { http.LcttraceRoute(r, rctx.RoutePattern()) }; $0"},
	}}},
	"github.com/gorilla/mux": {format.OmittedRoutes, []variant{{
		{"func (r *Router) ServeHTTP(", `handler = match\.Handler`, "$0; if match.Route != nil { " +
			"pattern, _ := match.Route.GetPathTemplate(); http.LcttraceRoute(req, pattern) }"},
	}}},
	"github.com/gin-gonic/gin": {format.OmittedRoutes, []variant{{
		{"func (engine *Engine) handleHTTPRequest(", `c\.fullPath = value\.fullPath`,
			"$0; http.LcttraceRoute(c.Request, c.fullPath)"},
	}}},
	"github.com/labstack/echo": {format.OmittedRoutes, []variant{ // its Context.Path may be the client's URL
		{{echoFind, `ctx\.path = (rPath|currentNode\.ppath)`, echoRoute}},
		{ // before 4.2
			{echoFind, `\n\tctx\.pnames = cn\.pnames`, echoRoute},
			{echoFind, `\n\t\tctx\.pnames = cn\.pnames`, echoRoute},
		},
	}},
}

const (
	body = `^func [^{]*\{` // up to where a function's body begins

	acquire   = "func (s *Weighted) Acquire("
	semaphore = "sync.LcttraceSemaphore(&s.mu)"

	beginCall = `defer http.LcttraceBeginCall(stream.Method(), ` +
		`metadata.ValueFromIncomingContext(ctx, "traceparent")).End()`

	echoFind  = "func (r *Router) Find("
	echoRoute = "$0; http.LcttraceRoute(ctx.request, ctx.path)"
)

var majorVersion = regexp.MustCompile(`/v\d+$`)

func dependencyAt(importPath string) (d dependency, isKnown bool) {
	d, isKnown = dependencies[majorVersion.ReplaceAllString(importPath, "")]
	return d, isKnown
}
