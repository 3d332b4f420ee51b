package sample

import "testing"

func TestOnlyAQueueThatSpansAPointIsSampled(t *testing.T) {
	const lock, width, none = Addr(4096), 1024, Time(1 << 62)
	Marked.SetCommonGrid(width)
	defer Marked.SetCommonGrid(0)
	var points [2]Time // a minor and a major one
	for now := Time(10 * width); points[0] == 0 || points[1] == 0; now += width {
		_, ago := GridPoint(now, width)
		if _, isMajor := MajorPoint(now-ago, now-ago, width); isMajor {
			points[1] = now - ago
		} else {
			points[0] = now - ago
		}
	}
	s := new(Store)
	for age, want := range map[Time]bool{10: true, 2 * width: false} {
		if s.IsBetweenPoints(lock, 0, points[0]-age, points[0]) != want {
			t.Errorf("a wait of %d that spans a minor point: got %v", age, !want)
		}
	}
	point := points[1]
	for _, c := range []struct {
		name        string
		lead, start Time
		how         How
		want        bool
	}{
		{"a queue that began after the point", point + 1, none, Queued, true},
		{"one that began before it", point - 1, none, Queued, false},
		{"one whose start is forgotten", 0, none, Queued, false},
		{"the last wait of an older queue", point - 1, point + 1, 0, true},
		{"a wait that spans the point", point + 1, point - 1, Queued, false},
	} {
		s.Lead(lock, c.lead)
		if got := s.IsBetweenPoints(lock, c.how, c.start, point+2); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestAMarkOutlastsItsTickUntilThatIsDue(t *testing.T) {
	const lock = Addr(4096)
	var m Marks
	m.SetCommonGrid(1024)
	m.Set(lock, m.Epoch())
	for i, want := range []struct {
		until    Time
		onCommon bool
	}{{500, false}, {0, false}, {0, true}} {
		m.Tick(100, 100, 500)
		if m.Has(lock) || m.HasUntil(lock) != want.until || m.IsOnCommonGrid(lock) != want.onCommon {
			t.Errorf("after tick %d: %v, %v, %v", i+1, m.Has(lock), m.HasUntil(lock), m.IsOnCommonGrid(lock))
		}
	}
}

func TestABudgetStretchesOnlyTheSlowGaps(t *testing.T) {
	gap := func(ticks int, stretch int64) int64 {
		var p Pace
		p.Resume(0)
		for range ticks {
			p.Next(0)
			p.Tick(0, Demand{Waits: true, Stretch: stretch})
		}
		return p.Next(0)
	}
	got := [...]int64{gap(1, 2), gap(quickForSamples, 0), gap(quickForSamples, 2), gap(quickForSamples, 99)}
	const slow = contendedSteps * shortestStep
	if want := [...]int64{shortestStep, slow, 2 * slow, MaxStretch * slow}; got != want {
		t.Errorf("gaps %v, want %v", got, want)
	}
}
