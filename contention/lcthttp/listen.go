package lcthttp

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/record"
)

// Listen serves the endpoints under /debug/lcttrace/, in the background, until
// the listener is closed. An address without a host, such as "6061" or ":6061",
// means loopback.
func Listen(address string) (net.Listener, error) {
	if strings.LastIndexByte(address, ':') <= 0 {
		address = "127.0.0.1:" + strings.TrimPrefix(address, ":")
	}
	l, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("lcttrace: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("/debug/lcttrace/", Handler())
	mux.Handle("/{$}", Handler())
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go func() { _ = server.Serve(l) }() // it ends only with the listener
	return l, nil
}

func init() {
	address := os.Getenv(record.HTTPEnv)
	if address == "" {
		return
	}
	record.Auto()
	if _, err := Listen(address); err != nil {
		fmt.Fprintf(os.Stderr, "%v (%s)\n", err, record.HTTPEnv)
	}
}
