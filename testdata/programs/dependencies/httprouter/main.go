package main

import (
	"net/http"

	"github.com/julienschmidt/httprouter"

	"example.com/user/dependencies/probe"
)

func serve(http.ResponseWriter, *http.Request, httprouter.Params) {}

func main() {
	router := httprouter.New()
	router.GET("/users/:id", serve)
	router.GET("/files/", serve)
	router.Handler("GET", "/admin/users/:id", http.NotFoundHandler())
	handle, _, _ := router.Lookup("GET", "/files/")
	handle(nil, nil, nil)
	probe.Run(router)
}
