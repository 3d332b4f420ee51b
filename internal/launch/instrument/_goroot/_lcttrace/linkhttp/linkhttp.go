// Package linkhttp is package link with the HTTP endpoints.
package linkhttp

import (
	_ "_lcttrace/contention/lcthttp"
	_ "_lcttrace/hooks"
)
