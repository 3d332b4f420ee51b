package buffer

import (
	"maps"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/lcttrace/lcttrace/ids"
	"github.com/lcttrace/lcttrace/internal/record/rt"
	"github.com/lcttrace/lcttrace/internal/record/sample"
	"github.com/lcttrace/lcttrace/internal/trace/format"
)

func newSet(now *sample.Time) *Set {
	s := New(func() sample.Time { return *now })
	s.Resize(2, false)
	return s
}

func TestEveryEntryIsDrainedOnceOrCountedAsLost(t *testing.T) {
	const writers, each = 4, 100_000
	s := newSet(new(sample.Time))
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			for i := range each {
				s.Put(&Entry{Kind: format.Release, Value: int64(w*each + i)})
			}
		})
	}
	group.Wait()
	seen := map[int64]bool{}
	entries := s.Drain(nil)
	for _, e := range entries {
		seen[e.Value] = true
	}
	lost, _, _ := s.Losses()
	if len(seen) != len(entries) || lost == 0 || int64(len(entries))+lost != writers*each {
		t.Errorf("%d entries, %d distinct and %d lost, of %d", len(entries), len(seen), lost, writers*each)
	}
	s.Put(&Entry{Kind: format.Release})
	if again := s.Drain(nil); len(again) != 1 {
		t.Errorf("after a drain, %d entries", len(again))
	}
}

func TestAScanFindsJustTheOpenWaits(t *testing.T) {
	s := newSet(new(sample.Time))
	slots := make([]Slot, 3)
	for i := range slots {
		slots[i].Entry = Entry{Kind: format.Contend, Object: 1, Goroutine: ids.Goroutine(i + 1)}
		s.Open(&slots[i])
	}
	slots[1].Close()
	var got []ids.Goroutine
	s.Scan(func(e *Entry) { got = append(got, e.Goroutine) })
	if slices.Sort(got); !slices.Equal(got, []ids.Goroutine{1, 3}) {
		t.Errorf("open: %v", got)
	}
}

func TestLabelsOutlastTheirEvictionByOneSweep(t *testing.T) {
	var now sample.Time
	s := newSet(&now)
	intern := func(n int) LabelsID { return s.labels.intern([]rt.Label{{Key: "id", Value: strconv.Itoa(n)}}) }
	first := intern(0)
	if intern(0) != first {
		t.Error("equal labels have two IDs")
	}
	for n := range 20 * len(s.labels.recent) {
		intern(n + 1)
	}
	for _, kept := range []bool{true, false} {
		now += s.Clock.Span(sweepEvery)
		s.SweepLabels()
		if got := s.Labels(first) != nil; got != kept {
			t.Errorf("kept: %v, want %v", got, kept)
		}
	}
}

func TestRequestsAreCountedByTheirLastName(t *testing.T) {
	s := newSet(new(sample.Time))
	a := s.BeginRequest(RequestName{Text: "GET"})
	b := s.BeginRequest(RequestName{Text: "GET"})
	b = s.RenameRequest(b, RequestName{Text: "PUT"})
	s.EndRequest(a, RequestEnd{Count: 1, Nanos: 1000})
	s.EndRequest(b, RequestEnd{Count: 1, Nanos: 3000})
	got := map[string]int64{}
	for _, n := range s.Requests() {
		if n.Kind == format.Requests {
			got[n.Text] += int64(n.Span)
		}
	}
	if want := map[string]int64{"GET": 1000, "PUT": 3000}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheSlowestOfAKindAreSlowHoweverManyCameBefore(t *testing.T) {
	s := newSet(new(sample.Time))
	slowOf := func(n int, name string, latency int64) (slow int) {
		for range n {
			id := s.BeginRequest(RequestName{Text: name})
			s.EndRequest(id, RequestEnd{Count: 1, Nanos: latency, HasFinish: true})
			if s.IsSlow(id, latency) {
				slow++
			}
		}
		return slow
	}
	got := [...]int{slowOf(5000, "GET", 1e6), slowOf(100, "GET", 2e6), slowOf(9, "GET", 1e5), slowOf(9, "PUT", 1e5)}
	if want := [...]int{slowestKept, 100, 0, 9}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTraceparents(t *testing.T) {
	const trace, span = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	for header, want := range map[string]string{
		"00-" + trace + "-" + span + "-01":      trace + " " + span,
		"01-" + trace + "-" + span + "-03-more": trace + " " + span,
		"00-" + trace + "-" + span + "-00":      trace,
		"00-" + trace + "-" + span:              "",
		"00-" + trace + "-secretsecretsecr-01":  "",
		"00-" + trace + "-0000000000000000-01":  "",
		"00-" + trace + "00-" + span + "-01":    "",
	} {
		s := newSet(new(sample.Time))
		s.NoteSpan(1, ParseTraceparent(header))
		spans := map[RequestID]format.OtelSpan{}
		if s.Spans(spans); spans[1].Text() != want {
			t.Errorf("%s: got %q, want %q", header, spans[1].Text(), want)
		}
	}
}
