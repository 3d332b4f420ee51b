// This file is added to package context by lcttrace.

package context

// LcttraceKnown returns a context whose Value looks only as far as ctx is made of this package's own types.
// The method of any other type may block or panic, where the program itself would not have called it.
func LcttraceKnown(ctx any) Context {
	c, _ := ctx.(Context)
	return lcttraceKnown{c}
}

type lcttraceKnown struct{ Context }

func (known lcttraceKnown) Value(key any) any {
	for c := known.Context; ; {
		switch own := c.(type) {
		case *valueCtx:
			if own.key == key {
				return own.val
			}
			c = own.Context
		case *cancelCtx:
			c = own.Context
		case *timerCtx:
			c = own.Context
		case withoutCancelCtx:
			c = own.c
		default:
			return nil
		}
	}
}
