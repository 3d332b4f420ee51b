package glue

import "github.com/valyala/fasthttp"

// lcttraceRouted returns a handler that names its requests. The router itself keeps no patterns.
func lcttraceRouted(pattern string, handler fasthttp.RequestHandler) fasthttp.RequestHandler {
	if handler == nil {
		return nil
	}
	return func(ctx *fasthttp.RequestCtx) {
		lcttraceRouteTo(pattern)
		handler(ctx)
	}
}
