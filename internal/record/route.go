package record

import (
	"strings"

	"github.com/lcttrace/lcttrace/internal/record/buffer"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// A route is how far the routers have got with an HTTP request. Its name is made only of their
// patterns. Of the URL, which is the client's text, it takes just the number of segments.
type route struct {
	method  string
	path    string  // of the URL, as it came
	outer   *string // the latest pattern that has left the end of the path to another router
	isFinal bool    // a pattern has matched all of the path, so any further router serves a sub-request
}

// knownMethod keeps what a client has made up from becoming a name. Its result is a constant, since
// a server may reuse the memory of method.
//
//go:norace
func knownMethod(method string) string {
	for _, known := range [...]string{"GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS", "CONNECT"} {
		if method == known {
			return known
		}
	}
	return "(other method)"
}

// isForProfile reports whether a request asks for a profile, and so lasts for as long as it is told to.
//
//go:norace
func isForProfile(path string) bool { return strings.Contains(path, "/debug/pprof/") }

// Route names the caller's HTTP request after a router's choice.
//
//go:norace
func Route(choice sample.Route) {
	rt.Hide()
	if s := active.Load(); s != nil {
		s.route(currentRequest().served(), choice)
	}
	rt.Show()
}

//go:norace
func (s *session) route(r *Request, choice sample.Route) {
	if s.requestID(r) == 0 || r.isStream {
		return
	}
	if name, isBetter := r.follow(choice); isBetter {
		r.id = s.buffers.RenameRequest(r.id, name)
	}
}

// carries reports whether r, which may be nil, is the HTTP request by which a gRPC method is being called.
//
//go:norace
func (r *Request) carries(method string) bool { return r != nil && strings.HasSuffix(r.path, method) }

// nameAfterCall names r after the call that it carries.
//
//go:norace
func (s *session) nameAfterCall(r *Request, method string, isStream bool) {
	rt.Hide()
	defer rt.Show()
	s.route(r, sample.Route{Pattern: method, Path: method, Form: sample.WholeName})
	if isStream {
		s.makeStream(r)
	}
}

// follow returns the name that the request has after the choice, if that gives it one.
//
//go:norace
func (r *route) follow(choice sample.Route) (name buffer.RequestName, isBetter bool) {
	if r.isFinal || choice.Pattern == "" {
		return name, false
	}
	name.Text = choice.Pattern
	start := max(strings.IndexByte(choice.Pattern, '/'), 0) // a ServeMux's may have a method and a host
	own := choice.Pattern[start:]
	// The patterns of chi have those of the routers before them.
	if prefix := r.strippedPrefix(choice.Path); prefix != "" && !strings.HasPrefix(own, prefix+"/") {
		name.Text = choice.Pattern[:start] + prefix + own
	}
	if choice.Form == sample.PrefixOnly || leavesRest(own, choice.Path) {
		r.outer = new(name.Text[start:])
	} else {
		r.isFinal = true
	}
	if choice.Form == sample.PathOnly {
		name.Method = r.method
	}
	return name, choice.Form != sample.PrefixOnly
}

// leavesRest reports whether a pattern that has matched path is one for a whole subtree.
//
//go:norace
func leavesRest(pattern, path string) bool {
	hasWildcard := strings.Contains(pattern, "*") || strings.HasSuffix(pattern, "...}")
	return hasWildcard || strings.HasSuffix(pattern, "/") || strings.Count(pattern, "/") < strings.Count(path, "/")
}

// strippedPrefix returns a pattern for the segments that were taken off the URL's path to leave rest.
// A star stands for those that no router has matched.
//
//go:norace
func (r *route) strippedPrefix(rest string) string {
	stripped, isRest := strings.CutSuffix(r.path, rest)
	if !isRest || rest == "" {
		return ""
	}
	outer := ""
	if p := r.outer; p != nil {
		outer = strings.TrimRight(*p, "/*")
	}
	end := 0
	for range strings.Count(strings.TrimSuffix(stripped, "/"), "/") {
		if end == len(outer) {
			return outer + "/*"
		}
		segment, _, _ := strings.Cut(outer[end+1:], "/")
		end += 1 + len(segment)
	}
	return outer[:end]
}
