package sample

// A Source says how a request has begun.
type Source uint8

// The sources.
const (
	Call      Source = iota // of contention.Request, or of a function that the build was told of
	Task                    // of runtime/trace
	HTTP                    // a server has called a handler, and a router may rename it
	RPC                     // a server has called a method
	Benchmark               // it stands for all the iterations of a run
)

// A Context is a context.Context.
type Context = interface{ Value(key any) any }

// A Beginning is what is known of a request as it begins. Only Source and Name are needed.
type Beginning struct {
	Source   Source
	Name     string  // for HTTP, the method as the client has sent it
	Context  Context // that it was given
	IsStream bool

	// Only a server's requests have these.
	Path        string // of the URL; it is never recorded
	Traceparent string // that header
	ContextKey  any    // has a value in every context that the server gives a handler
	Arrived     Time   // when the runtime first knew of it
}

// A Change is something that happens to a running request.
type Change uint8

// The changes.
const (
	Flush   Change = iota // a part of its response has been sent, so it may be a stream
	Stream                // it is one
	Upgrade               // it is a WebSocket, which the goroutines that it has started may keep open after its handler
	Discard               // it is no request after all, as when it becomes a connection of HTTP/2

	// Only the time for which a benchmark's timer runs counts.
	StartTimer
	StopTimer
	ResetTimer
)

// A Route is a router's choice of a handler.
type Route struct {
	Pattern string // as the program has registered it
	Path    string // of the URL, as the router saw it, or ""; it is never recorded
	Form    RouteForm
}

// A RouteForm says what a pattern lacks to be a request's name.
type RouteForm uint8

// The forms.
const (
	WholeName  RouteForm = iota // nothing
	PathOnly                    // the method
	PrefixOnly                  // the rest of the path, which another router is to match
)

// An OtelSpan is a span of OpenTelemetry's that may stand for a request.
type OtelSpan struct {
	TraceID   [16]byte
	SpanID    [8]byte
	Service   string
	IsSampled bool // it is sent to the tracing system
	Rank      OtelRank
}

// An OtelRank says how likely a span is to be a request's own. The first of the highest rank is taken for that.
type OtelRank uint8

// The ranks.
const (
	StartedInside OtelRank = iota
	InContext              // with which the request began
	OfServer               // it was started inside, as a server's or a consumer's
)
