package record

import (
	"io"

	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
)

// StartWithClock begins a recording on a clock of the test's, which counts nanoseconds.
// It has no ticks but those that the test gives.
func StartWithClock(settings map[string]string, dst io.Writer, clock func() sample.Time) (Control, *rt.Ticker, error) {
	c := &controller{fakeClock: clock}
	if err := c.Start(settings, dst); err != nil {
		return nil, nil, err
	}
	c.stream.ticker.Certain = sample.Time(longWait)
	return c, c.stream.ticker, nil
}
