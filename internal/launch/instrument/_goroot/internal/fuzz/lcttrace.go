// This file is added to package internal/fuzz by lcttrace. The edits in edits.go call it.

package fuzz

import "runtime"

func lcttraceBeginInput() { runtime.LcttraceBeginInput() }
func lcttraceEndInput()   { runtime.LcttraceEndInput() }
