package main

import (
	"context"
	"net/http"
	"net/http/httptest"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"
	"google.golang.org/protobuf/types/known/emptypb"
)

func answer(_ context.Context, _ connect.Spec, stream connect.ServerStream) error {
	return stream.Send(new(emptypb.Empty))
}

func main() {
	order := connect.Spec{Procedure: "/shop.Shop/Order", StreamType: connect.StreamTypeUnary}
	watch := connect.Spec{Procedure: "/shop.Shop/Watch", StreamType: connect.StreamTypeServer}
	unknown := connect.Spec{Procedure: "/shop.Shop/secret", StreamType: connect.StreamTypeUnary}
	shop := connect.NewServer()
	shop.Register(connect.Method{Spec: order, Handler: answer}, connect.Method{Spec: watch, Handler: answer})
	shop.SetUnknownHandler(answer)
	mux := http.NewServeMux()
	connecthttp.Mount(mux, shop)
	server := httptest.NewServer(mux)
	defer server.Close()

	client := connect.NewClient(connecthttp.NewTransport(server.Client(), server.URL))
	client.CallUnary(context.Background(), order, new(emptypb.Empty), new(emptypb.Empty))
	client.CallUnary(context.Background(), unknown, new(emptypb.Empty), new(emptypb.Empty))
	stream, _ := client.CallServerStream(context.Background(), watch, new(emptypb.Empty))
	for stream.Receive(new(emptypb.Empty)) == nil {
	}
}
