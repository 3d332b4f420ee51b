// Package loopback keeps web pages away from a server that listens on this machine alone.
package loopback

import (
	"net"
	"net/http"
	"net/url"
)

// Only refuses the requests that are addressed to another host. A site can point a name
// of its own at the loopback address, and the browser then lets it read the answers.
func Only(h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		if host != "localhost" && !net.ParseIP(host).IsLoopback() {
			http.Error(w, "this is served to localhost only", http.StatusForbidden)
			return
		}
		h.ServeHTTP(w, r)
	})
}
