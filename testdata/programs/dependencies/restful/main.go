package main

import (
	"github.com/emicklei/go-restful/v3"

	"example.com/user/dependencies/probe"
)

func serve(*restful.Request, *restful.Response) {}

func main() {
	container := restful.NewContainer()
	for root, rest := range map[string]string{"/users": "/{id}", "/files": "/", "/admin": "/users/{id}"} {
		service := new(restful.WebService).Path(root)
		container.Add(service.Route(service.GET(rest).To(serve)))
	}
	probe.Run(container)
}
