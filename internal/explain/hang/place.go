package hang

import (
	"cmp"

	"github.com/lcttrace/lcttrace/internal/blame"
	"github.com/lcttrace/lcttrace/internal/trace/symbol"
)

// place notes where c's goroutine is now.
func (c *Call) place(seen *blame.Sighting) {
	if seen == nil || seen.Stack == nil {
		return
	}
	c.Now = symbol.Calls(seen.Stack)
	c.nowAt = seen.Stack
	c.now = seen.Stack.Outside().Site.Site()
	c.BlockedOn = blockedOn(seen.Stack)
	c.alike = seen.More
}

// Whereabouts says where a holder is now, as the rest of a sentence.
func (c *Call) Whereabouts() string {
	switch {
	case c.Now == nil:
		return ""
	case c.BlockedOn == "":
		return ", and is now running at " + mention(c.now)
	default:
		return ", and is now blocked on " + c.BlockedOn + " at " + mention(c.now)
	}
}

// fitting returns the number of goroutines that holders stand for.
func fitting(holders []Call) (n int64) {
	for _, h := range holders {
		n += 1 + h.alike
	}
	return n
}

// blockers spells the runtime's functions in which a goroutine may be blocked.
var blockers = map[string]string{
	"runtime.chansend":  "a channel send",
	"runtime.chansend1": "a channel send",
	"runtime.chanrecv":  "a channel receive",
	"runtime.chanrecv1": "a channel receive",
	"runtime.chanrecv2": "a channel receive",
	"runtime.selectgo":  "a select",
	"runtime.block":     "an empty select",
	"runtime.cgocall":   "a call into C",
}

// blockedOn returns what a goroutine at stack waits for, or "" if it is computing.
func blockedOn(stack *symbol.Stack) string {
	top := stack.Frames[0]
	if top.Name != "runtime.gopark" && top.Package != "syscall" && blockers[top.Name] == "" {
		return ""
	}
	callee, ok := stack.Callee(stack.Outside().Site)
	if !ok {
		callee = top
	}
	return cmp.Or(blockers[callee.Name], blockers[top.Name], symbol.Short(callee.Name))
}
