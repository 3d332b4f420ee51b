// Package link is what a traced program is made to import.
package link

import (
	"os"

	_ "_lcttrace/hooks"
	"_lcttrace/internal/record"
	"_lcttrace/internal/record/catalog"
)

func init() {
	if os.Getenv(record.HTTPEnv) != "" && os.Getenv(record.LaunchedEnv) == "" {
		os.Stderr.WriteString("lcttrace: " + record.HTTPEnv + " needs a program from \"lcttrace build --http\"\n")
	}
}

// Catalog gives the recorder what the source says of the program's locks.
func Catalog(text string) bool {
	catalog.Link(text)
	return true
}
