package writer

import "io"

// A sink stores chunks. Its output's goroutine calls it.
type sink interface {
	write(c *chunk) error
	// finish ends the trace. last is the latest chunk, stored or not.
	finish(last *chunk) error
	// lose counts events that never came to write. Any goroutine may call it.
	lose(events int)
}

type streamSink struct{ io.Writer }

func (s streamSink) write(c *chunk) error {
	if c.data == nil {
		return nil
	}
	_, err := s.Write(c.data)
	return err
}

func (s streamSink) finish(last *chunk) error {
	_, err := s.Write(last.closing(false))
	return err
}

// lose does nothing: whoever reads the stream counts the events from the gap.
func (streamSink) lose(int) {}
