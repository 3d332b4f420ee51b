package main

import (
	"context"
	"net/http"
	"net/http/httptest"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/types/known/emptypb"
)

type (
	empty   = emptypb.Empty
	request = connect.Request[empty]
)

func main() {
	const order, watch = "/shop.Shop/Order", "/shop.Shop/Watch"
	mux := http.NewServeMux()
	mux.Handle("/shop.Shop/", connect.NewUnaryHandler(order, // under any name
		func(context.Context, *request) (*connect.Response[empty], error) {
			return connect.NewResponse(new(empty)), nil
		}))
	mux.Handle(watch, connect.NewServerStreamHandler(watch,
		func(context.Context, *request, *connect.ServerStream[empty]) error { return nil }))
	server := httptest.NewServer(mux)
	defer server.Close()
	client := func(path string) *connect.Client[empty, empty] {
		return connect.NewClient[empty, empty](server.Client(), server.URL+path)
	}
	client("/shop.Shop/secret").CallUnary(context.Background(), connect.NewRequest(new(empty)))
	stream, _ := client(watch).CallServerStream(context.Background(), connect.NewRequest(new(empty)))
	stream.Receive()
}
