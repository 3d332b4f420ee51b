// Package linkhttp is package link with the HTTP endpoints.
package linkhttp

import (
	_ "_lcttrace/contention/lcthttp"
	_ "_lcttrace/hooks"
	"_lcttrace/internal/record/catalog"
)

// Catalog gives the recorder what the source says of the program's locks.
func Catalog(text string) bool {
	catalog.Link(text)
	return true
}
