package otlp_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/lcttrace/lcttrace/internal/show/export/otlp"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// requests is more than fit in a batch. Each has one step.
const requests = 600

func trace(t *testing.T) Trace {
	var text strings.Builder
	fmt.Fprint(&text, "chunk end=1s final graph paths causes epoch=1800000000000000000\n",
		"goroutine g id=1 request=job serial=1\n")
	for i := 1; i <= requests; i++ {
		fmt.Fprintf(&text, "%dus tick span=500us\n", 1000*i-500)
		fmt.Fprintf(&text, "%dms finish g=g value=1ms text=\"%032x %016[2]x shop%d\"\n", i, i, i%2)
	}
	return Parse(t, text.String())
}

// parents returns the parent of each span in a document, by the span's ID.
func parents(t *testing.T, document []byte) map[pcommon.SpanID]pcommon.SpanID {
	traces, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces(document)
	Check(t, err)
	found := map[pcommon.SpanID]pcommon.SpanID{}
	for _, resource := range traces.ResourceSpans().All() {
		service, _ := resource.Resource().Attributes().Get("service.name")
		for _, span := range resource.ScopeSpans().At(0).Spans().All() {
			found[span.SpanID()] = span.ParentSpanID()
			Equal(t, "service", service.Str(), fmt.Sprint("shop", span.ParentSpanID()[7]%2))
		}
	}
	return found
}

func TestManyBatchesMakeOneDocument(t *testing.T) {
	var document bytes.Buffer
	summary, err := otlp.Write(&document, trace(t), otlp.Options{})
	Check(t, err)
	Equal(t, "spans", []int{summary.Spans, len(parents(t, document.Bytes()))}, []int{requests, requests})
}

func TestWhatACollectorMayAnswer(t *testing.T) {
	type answer struct {
		code int
		body string
	}
	ok := answer{http.StatusOK, "{}"}
	always := func(code int, body string) func(int, int) answer {
		return func(int, int) answer { return answer{code, body} }
	}
	until := func(isOK func(call, spans int) bool, code int) func(int, int) answer {
		return func(call, spans int) answer {
			return map[bool]answer{true: ok, false: {code, ""}}[isOK(call, spans)]
		}
	}
	for name, c := range map[string]struct {
		answer func(call, spans int) answer
		says   string // in an error, or else in a warning
		fails  bool
	}{
		"success":       {answer: always(200, `{"partialSuccess":{}}`)},
		"no body":       {answer: always(202, "")},
		"busy at first": {answer: until(func(call, _ int) bool { return call > 3 }, 429)},
		"a small limit": {answer: until(func(_, spans int) bool { return spans <= 50 }, 413)},
		"a warning":     {always(200, `{"partialSuccess":{"errorMessage":"old"}}`), "says: old", false},

		"a partial success": {always(200, `{"partialSuccess":{"rejectedSpans":"7","errorMessage":"too old"}}`),
			"accepted 586 of 600 spans: it has rejected 14 spans: too old", true},
		"a refusal": {always(401, `{"code":16,"message":"who?"}`),
			"accepted 0 of 600 spans: it has answered 401 Unauthorized: who?", true},
		"a later one": {until(func(call, _ int) bool { return call == 1 }, 403), "accepted 512 of 600", true},
		"always busy": {always(503, "later"), "503 Service Unavailable: later", true},
		"no room":     {always(413, ""), "even one span", true},
		"a web page":  {always(200, "<html>"), "not OTLP's", true},
		"a redirect":  {always(302, ""), "302 Found", true},
	} {
		t.Run(name, func(t *testing.T) {
			var calls, received int
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				Equal(t, "request", []string{r.URL.Path, r.Header.Get("Key")}, []string{"/v1/traces", "secret"})
				body, _ := io.ReadAll(r.Body)
				calls++
				spans := len(parents(t, body))
				a := c.answer(calls, spans)
				if a.code/100 == 2 {
					received += spans
				}
				w.Header().Set("Retry-After", "0")
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(a.code)
				fmt.Fprint(w, a.body)
			}))
			defer server.Close()
			address, _ := url.Parse(server.URL)
			said := ""
			collector := otlp.Collector{URL: address, Header: http.Header{"Key": {"secret"}}}
			collector.Warn = func(text string) { said += text }
			_, err := collector.Send(trace(t), otlp.Options{})
			if c.fails {
				Fails(t, err, c.says)
				return
			}
			Check(t, err)
			Contains(t, said, c.says)
			Equal(t, "received", received, requests)
		})
	}
}
