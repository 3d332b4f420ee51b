package instrument

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The module cache can be neither changed nor overlaid. So go runs its tools through
// lcttrace, by -toolexec, and the compiler is given an edited copy of one file.

// A variant is the edits for some versions of a dependency. They apply together or not at all.
type variant []edit

// dependencyEdits has the variants by import path, without a major version. The first that
// applies to a file is used, and a version that none fits is compiled as it is.
var dependencyEdits = map[string][]variant{
	"golang.org/x/sync/semaphore": {{
		{acquire, `^\t\ts\.cur \+= n$`, "$0; " + semaphore + ".Ask(n, false)"},
		{acquire, `s\.waiters\.PushBack\(w\)`, "$0; " + semaphore + ".Ask(s.cur, true)"},
		{acquire, `^\tcase <-ready:$`, "$0 " + semaphore + ".Ask(n, false)"},
		{"func (s *Weighted) TryAcquire(", `s\.cur \+= n`, "$0; " + semaphore + ".Ask(n, false)"},
		{"func (s *Weighted) Release(", `s\.cur -= n`, "$0; " + semaphore + ".GiveBack(n, 0, s.waiters.Len() > 0)"},
	}},
	"google.golang.org/grpc": {
		{{unaryCall, `^func .*\(ctx context\.Context, .*\{$`, "$0 if http.LcttraceIsRecording() { " +
			"defer http.LcttraceBeginCall(stream.Method(), " +
			`metadata.ValueFromIncomingContext(ctx, "traceparent")).End() }`}},
		{{unaryCall, opening, "$0 defer http.LcttraceBeginCall(stream.Method(), nil).End()"}},
	},
	"golang.org/x/net/http2": {{
		{"func (sc *serverConn) runHandler(", `^\thandler\(rw, req\)$`, "defer http.LcttraceBegin(req).End(); $0"},
		{"func (w *responseWriter) Flush(", opening, "$0 http.LcttraceFlush()"},
	}},
	"github.com/go-chi/chi": {{
		{"func (mx *Mux) routeHTTP(", `\bh\.ServeHTTP\(w, r\)`,
			"if http.LcttraceIsRecording() { http.LcttraceRoute(r, rctx.RoutePattern()) }; $0"},
	}},
	"github.com/gorilla/mux": {{
		{"func (r *Router) ServeHTTP(", `handler = match\.Handler`, "$0; if match.Route != nil { " +
			"pattern, _ := match.Route.GetPathTemplate(); http.LcttraceRoute(req, pattern) }"},
	}},
	"github.com/gin-gonic/gin": {{
		{"func (engine *Engine) handleHTTPRequest(", `c\.fullPath = value\.fullPath`,
			"$0; http.LcttraceRoute(c.Request, c.fullPath)"},
	}},
	"github.com/labstack/echo": {{
		{"func (e *Echo) ServeHTTP(", `\bh = c\.Handler\(\)`, "$0; http.LcttraceRoute(r, c.Path())"},
		{"func (e *Echo) ServeHTTP(", `\bh := c\.Handler\(\)`, "$0; http.LcttraceRoute(r, c.Path())"},
	}},
}

const (
	acquire   = "func (s *Weighted) Acquire("
	semaphore = "sync.LcttraceSemaphore(&s.mu)"
	unaryCall = "func (s *Server) processUnaryRPC("
)

// EditDependency returns the command line of a tool that is to build the package at
// importPath, with an edited file in place of the original. It returns nil if there is
// nothing to edit. The copy goes beside the compiler's output, which go removes.
func EditDependency(importPath string, argv []string) []string {
	importPath, _, _ = strings.Cut(importPath, " ") // a test's variant of it has more
	variants := dependencyEdits[majorVersion.ReplaceAllString(importPath, "")]
	tool := slices.IndexFunc(argv, func(arg string) bool {
		return strings.TrimSuffix(filepath.Base(arg), ".exe") == "compile"
	})
	output := slices.Index(argv[tool+1:], "-o") + tool + 2
	if variants == nil || tool < 0 || output == tool+1 || output >= len(argv) {
		return nil
	}
	for i := output + 1; i < len(argv); i++ {
		if text, ok := editedDependency(argv[i], variants); ok {
			edited := slices.Clone(argv)
			edited[i] = filepath.Join(filepath.Dir(argv[output]), filepath.Base(argv[i]))
			if edited[i] != argv[i] && os.WriteFile(edited[i], []byte(text), 0o666) == nil {
				return edited
			}
		}
	}
	return nil
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

// editedDependency returns the file called name with one of the variants applied. Its
// first line keeps the original's name in tracebacks.
func editedDependency(name string, variants []variant) (string, bool) {
	original, err := filepath.Abs(name)
	if err != nil || filepath.Ext(name) != ".go" {
		return "", false
	}
	data, _ := os.ReadFile(name) // the compiler will say what is wrong
	for _, v := range variants {
		if text, failed := applyAll(string(data), v); failed == nil {
			return "//line " + original + ":1:1\n" + text, true
		}
	}
	return "", false
}
