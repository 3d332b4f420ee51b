package otlp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/query"
)

// A Collector receives spans by OTLP/HTTP.
type Collector struct {
	URL    *url.URL // without a path, it gets the usual one
	Header http.Header
	Warn   func(string)

	most               int // spans in a body, once one has been too large
	accepted, rejected int
	reason             string // for the first that were rejected
}

// Send sends the spans. It fails unless the collector has accepted them all.
func (c *Collector) Send(t query.Source, o Options) (Summary, error) {
	if strings.Trim(c.URL.Path, "/") == "" {
		c.URL = c.URL.JoinPath("v1/traces")
	}
	summary, err := Export(t, o, c.put)
	if err == nil && c.rejected > 0 {
		err = fmt.Errorf("it has rejected %s: %s", spell.Plural(c.rejected, "span"), c.reason)
	}
	if err != nil {
		err = fmt.Errorf("the collector at %s has accepted %d of %s: %w",
			c.URL.Host, c.accepted, spell.Plural(summary.Spans, "span"), err)
	}
	return summary, err
}

var errTooLarge = errors.New("even one span is over its limit for a body")

// put sends a batch, in smaller bodies if need be.
func (c *Collector) put(spans []Span) error {
	for len(spans) > 0 {
		n := min(len(spans), cmp.Or(c.most, len(spans)))
		switch err := c.post(spans[:n]); {
		case errors.Is(err, errTooLarge) && n > 1:
			c.most = n / 2
		case err != nil:
			return err
		default:
			spans = spans[n:]
		}
	}
	return nil
}

// attempts is how often a body is sent to a collector that is busy.
const attempts = 5

func (c *Collector) post(spans []Span) error {
	body, err := marshal(spans)
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		a, err := c.ask(body)
		if err != nil {
			return err
		}
		if !a.isBusy() || attempt == attempts {
			return c.settle(a, len(spans))
		}
		time.Sleep(a.pause(attempt))
	}
}

// An answer is a collector's. Its exported fields are from the body, if that is JSON.
type answer struct {
	Message        string
	PartialSuccess struct {
		RejectedSpans json.Number
		ErrorMessage  string
	}

	code       int
	retryAfter string
	text       string
	isJSON     bool
}

// A redirect would turn the POST into a GET, whose success would mean nothing.
var client = http.Client{
	Timeout:       30 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

const longestAnswer = 1 << 16

func (c *Collector) ask(body []byte) (*answer, error) {
	request, err := http.NewRequest(http.MethodPost, c.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, c.Header)
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // without the URL, which may have a secret
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, longestAnswer))
	a := &answer{code: response.StatusCode, retryAfter: response.Header.Get("Retry-After")}
	a.text = string(bytes.TrimSpace(text))
	a.isJSON = json.Unmarshal(text, a) == nil
	return a, err
}

func (a *answer) isBusy() bool {
	switch a.code {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	default:
		return false
	}
}

func (a *answer) pause(attempt int) time.Duration {
	if seconds, err := strconv.Atoi(a.retryAfter); err == nil {
		return time.Duration(min(seconds, 60)) * time.Second
	}
	return time.Second / 4 << attempt
}

// settle counts what has become of n spans.
func (c *Collector) settle(a *answer, n int) error {
	why := spell.Fit(cmp.Or(a.Message, a.text, "no reason given"), 200)
	switch {
	// OpenTelemetry's own collector says so with the status 400.
	case a.code == http.StatusRequestEntityTooLarge, a.code >= 400 && strings.Contains(why, "body too large"):
		return errTooLarge
	case a.code/100 != 2:
		return fmt.Errorf("it has answered %d %s: %s", a.code, http.StatusText(a.code), why)
	case !a.isJSON && a.text != "":
		return errors.New("its answer is not OTLP's; collectors usually listen on port 4318")
	}
	rejected, _ := strconv.Atoi(a.PartialSuccess.RejectedSpans.String()) // none is 0
	rejected = min(max(rejected, 0), n)
	c.accepted += n - rejected
	c.rejected += rejected
	if said := a.PartialSuccess.ErrorMessage; rejected > 0 {
		c.reason = cmp.Or(c.reason, said, "no reason given")
	} else if said != "" {
		c.Warn("the collector says: " + said)
	}
	return nil
}
