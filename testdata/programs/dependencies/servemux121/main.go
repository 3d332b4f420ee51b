//go:debug httpmuxgo121=1
package main

import (
	"net/http"

	"example.com/user/dependencies/probe"
)

func serve(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet {
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
}

func main() {
	admin := http.NewServeMux()
	admin.HandleFunc("/users/", serve)
	router := http.NewServeMux()
	router.HandleFunc("/users/", serve)
	router.HandleFunc("/files/", serve)
	router.Handle("/admin/", http.StripPrefix("/admin", admin))
	probe.Run(router)
}
