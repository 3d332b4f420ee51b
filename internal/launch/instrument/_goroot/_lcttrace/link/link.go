// Package link is what a traced program is made to import.
package link

import (
	"os"

	_ "_lcttrace/hooks"
	"_lcttrace/internal/record"
)

func init() {
	if os.Getenv(record.HTTPEnv) != "" && os.Getenv(record.LaunchedEnv) == "" {
		os.Stderr.WriteString("lcttrace: " + record.HTTPEnv + " needs a program from \"lcttrace build --http\"\n")
	}
}
