package glue

// lcttraceBegin begins the request that a handler is about to get.
func (ctx *RequestCtx) lcttraceBegin() lcttraceRequest {
	h := &ctx.Request.Header
	return lcttraceBeginHTTP(h.Method(), h.RequestURI(), h.Peek("traceparent"))
}
