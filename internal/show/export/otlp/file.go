package otlp

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/lcttrace/lcttrace/internal/query"
)

// Write writes the spans as one document. It keeps only a batch of them in memory.
func Write(w io.Writer, t query.Source, o Options) (Summary, error) {
	if _, err := io.WriteString(w, `{"resourceSpans":[`); err != nil {
		return Summary{}, err
	}
	separator := ""
	summary, err := Export(t, o, func(spans []Span) error {
		var batch struct{ ResourceSpans []json.RawMessage }
		text, err := marshal(spans)
		if err == nil {
			err = json.Unmarshal(text, &batch)
		}
		for i := 0; i < len(batch.ResourceSpans) && err == nil; i++ {
			_, err = fmt.Fprintf(w, "%s%s", separator, batch.ResourceSpans[i])
			separator = ","
		}
		return err
	})
	if err == nil {
		_, err = io.WriteString(w, "]}\n")
	}
	return summary, err
}
