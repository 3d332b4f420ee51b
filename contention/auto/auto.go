package auto

import "github.com/lcttrace/lcttrace/internal/record"

func init() { record.Auto() }
