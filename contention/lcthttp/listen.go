package lcthttp

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/record"
	"github.com/lcttrace/lcttrace/internal/record/process"
	"github.com/lcttrace/lcttrace/internal/show/loopback"
)

// Listen serves the endpoints under /debug/lcttrace/, in the background, until
// the listener is closed. An address without a host, such as "6061" or ":6061",
// means loopback. There it answers only requests for localhost or a loopback address.
func Listen(address string) (net.Listener, error) {
	l, err := listen(address)
	if err != nil {
		return nil, fmt.Errorf("lcttrace: %w", err)
	}
	return l, nil
}

func listen(address string) (net.Listener, error) {
	if strings.LastIndexByte(address, ':') <= 0 {
		address = "127.0.0.1:" + strings.TrimPrefix(address, ":")
	}
	l, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/debug/lcttrace/", Handler())
	mux.Handle("/{$}", Handler())
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	if l.Addr().(*net.TCPAddr).IP.IsLoopback() {
		server.Handler = loopback.Only(mux)
	}
	go func() { _ = server.Serve(l) }() // it ends only with the listener
	return l, nil
}

func init() {
	address := os.Getenv(process.HTTPEnv)
	if address == "" || !record.Get().ShouldListen() {
		return
	}
	record.Auto()
	if _, err := listen(address); err != nil {
		process.Warn("%v (%s)", err, process.HTTPEnv)
	}
}
