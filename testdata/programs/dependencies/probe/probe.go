// Package probe asks a router for one route that it has, and for much that it has not. Whatever
// a client can choose has the word "secret" in it.
package probe

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
)

// The router must have GET for /users/ID, /files/ and /admin/users/ID, the last in a group or a
// router of its own.
var lines = []string{
	"GET /users/secret?token=secret",

	// Not found.
	"GET /secret", "GET /users/secret/secret", "GET /admin/secret", "GET /us/secret", "GET /%73ecret%2Fsecret",
	"GET http://secret.example/secret", "CONNECT secret.example:443", "CONNECT /secret/../files",

	// Not allowed.
	"POST /users/secret", "OPTIONS /users/secret", "DELETE /admin/users/secret", "SECRET /users/secret", "secret /secret",

	// No profile.
	"PATCH /secret?secret=/debug/pprof/",

	// Redirected, by those that do.
	"POST /users/secret/", "HEAD /secret/../users/secret", "PUT //users//secret", "GET /files?secret", "GET /secret/",
	"GET /secret/../secret", "GET /USERS/secret/",
}

// Run serves router, and sends it each request.
func Run(router http.Handler) {
	server := httptest.NewServer(router)
	defer server.Close()
	ask(server.Listener)
}

// RunOwn is Run for a server of another kind.
func RunOwn(serve func(net.Listener) error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	go serve(l)
	ask(l)
}

func ask(l net.Listener) {
	for _, line := range lines {
		conn, err := net.Dial("tcp", l.Addr().String())
		if err != nil {
			panic(err)
		}
		fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: secret.example\r\nTraceparent: 00-secret-secret-01\r\n\r\n", line)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			panic(err)
		}
		fmt.Println(response.StatusCode)
		conn.Close()
	}
}
