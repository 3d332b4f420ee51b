// Package link is what a traced program is made to import.
package link

import (
	_ "_lcttrace/hooks"
	"_lcttrace/internal/record/catalog"
)

// Catalog gives the recorder what the source says of the program's locks.
func Catalog(text string) bool {
	catalog.Link(text)
	return true
}
