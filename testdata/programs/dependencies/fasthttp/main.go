package main

import (
	"github.com/valyala/fasthttp"

	"example.com/user/dependencies/probe"
)

func main() {
	statuses := map[string]int{"GET": 200, "POST": 405, "PUT": 404}
	server := fasthttp.Server{Handler: func(ctx *fasthttp.RequestCtx) {
		ctx.SetStatusCode(max(statuses[string(ctx.Method())], 200))
	}}
	probe.RunOwn(server.Serve)
}
