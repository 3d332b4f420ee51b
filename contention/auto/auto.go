package auto

import "github.com/lcttrace/lcttrace/internal/recorder"

func init() { recorder.Auto() }
