package record

import (
	"io"

	"github.com/lcttrace/lcttrace/internal/record/rt"
)

// StartWithClock begins a recording on a clock of the test's, which counts nanoseconds.
// It has no ticks but those that the test gives.
func StartWithClock(settings map[string]string, dst io.Writer, clock func() rt.Ticks) (Control, *rt.Ticker, error) {
	c := &controller{fakeClock: clock}
	if err := c.Start(settings, dst); err != nil {
		return nil, nil, err
	}
	c.stream.ticker.Certain = rt.Ticks(longWait)
	return c, c.stream.ticker, nil
}
