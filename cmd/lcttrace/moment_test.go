package main

import (
	"testing"
	"time"
	_ "time/tzdata"

	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

func TestClockTimes(t *testing.T) {
	start := time.Date(2026, 3, 1, 23, 50, 0, 0, time.UTC)
	end := start.Add(time.Hour)
	for text, want := range map[string]time.Duration{
		"1.5s":                          1500 * time.Millisecond,
		"23:55Z":                        5 * time.Minute,
		"00:10:30.25 UTC":               20*time.Minute + 30250*time.Millisecond,
		"11:55pm utc":                   5 * time.Minute,
		"2026-03-02T01:00:00+01:00":     10 * time.Minute,
		"2026-03-01 18:51:00 -0500 EST": time.Minute,
		"23:00Z":                        -50 * time.Minute,
	} {
		var m moment
		Check(t, m.Set(text))
		got, err := m.resolve(start, end)
		Check(t, err)
		Equal(t, text, got, want)
	}
	var m moment
	Fails(t, m.Set("14:03 PST"), "the zone PST is ambiguous")
	Fails(t, m.Set("03/04/2026 14:03"), "want a time")
	Check(t, m.Set("23:55Z"))
	_, err := m.resolve(start, start.Add(25*time.Hour))
	Fails(t, err, "ambiguous without a date")

	berlin, err := time.LoadLocation("Europe/Berlin")
	Check(t, err)
	twice := moment{text: "02:30", clock: time.Date(2026, 10, 25, 2, 30, 0, 0, berlin), hasDate: true}
	night := time.Date(2026, 10, 25, 0, 0, 0, 0, berlin)
	_, err = twice.resolve(night, night.Add(6*time.Hour))
	Fails(t, err, "has it 2 times")
}
