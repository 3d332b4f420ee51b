package rt

import (
	"runtime"
	"time"
)

// In a patched GOROOT this file replaces the one of the same name, which documents it.

type Alarm struct{ *runtime.LcttraceAlarm }

func NewAlarm() *Alarm { return &Alarm{&runtime.LcttraceFilling} }

func (a *Alarm) Wait(d time.Duration) bool { return a.LcttraceAlarm.Wait(int64(d)) }

type Bell = runtime.LcttraceBell

func NewBell() *Bell { return &runtime.LcttraceNews }
