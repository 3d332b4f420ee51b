package main

import (
	"github.com/fasthttp/router"
	"github.com/valyala/fasthttp"

	"example.com/user/dependencies/probe"
)

func serve(*fasthttp.RequestCtx) {}

func main() {
	r := router.New()
	r.GET("/users/{id}", serve)
	r.GET("/files/", serve)
	r.Group("/admin").GET("/users/{id}", serve)
	probe.RunOwn((&fasthttp.Server{Handler: r.Handler}).Serve)
}
