package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/internal/query/files"
)

// A moment is the value of --from or --to: a time into the trace, or one on the clock.
type moment struct {
	text    string
	offset  time.Duration
	clock   time.Time // zero for an offset
	hasDate bool
	hasZone bool
}

func (*moment) Type() string     { return "TIME" }
func (m *moment) String() string { return m.text }

var (
	dateLayouts  = []string{"2006-01-02T", "2006-01-02 ", "2006/01/02 ", ""}
	clockLayouts = []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM", "3:04:05 PM", "3:04 PM"}
	zoneLayouts  = []string{"", "Z07:00", "Z0700", " Z07:00", " Z0700", " -0700 MST", " MST"}
)

func (m *moment) Set(text string) error {
	*m = moment{text: text}
	offset, err := time.ParseDuration(text)
	if err == nil {
		m.offset = offset
		return nil
	}
	text = strings.ToUpper(strings.TrimSpace(text))
	for _, date := range dateLayouts {
		for _, clock := range clockLayouts {
			for _, zone := range zoneLayouts {
				if t, err := time.ParseInLocation(date+clock+zone, text, time.Local); err == nil {
					m.clock = t
					m.hasDate = date != ""
					m.hasZone = zone != ""
					return m.checkZone(zone == " MST")
				}
			}
		}
	}
	return errors.New("want a time into the trace, such as 1.5s, " +
		"or on the clock, such as 14:03:20 or 2026-03-01T14:03:20Z")
}

// checkZone refuses an abbreviation that is not UTC's or this machine's. Package time
// would take it for UTC.
func (m *moment) checkZone(abbreviated bool) error {
	name, offset := m.clock.Zone()
	if abbreviated && offset == 0 && name != "UTC" && name != "GMT" {
		return fmt.Errorf("the zone %s is ambiguous: give its offset, such as -05:00", name)
	}
	return nil
}

// resolve returns the time into a trace that runs from start to end.
func (m *moment) resolve(start, end time.Time) (time.Duration, error) {
	if m.clock.IsZero() {
		return m.offset, nil
	}
	var inside []time.Time
	var nearest time.Time
	distance := func(t time.Time) time.Duration { return max(start.Sub(t), t.Sub(end), 0) }
	for _, t := range m.readings(start, end) {
		if distance(t) == 0 {
			inside = append(inside, t)
		}
		if nearest.IsZero() || distance(t) < distance(nearest) {
			nearest = t
		}
	}
	if len(inside) > 1 {
		return 0, fmt.Errorf("%s is ambiguous without a date and a zone: the trace has it %d times, from %s",
			m.text, len(inside), spellSpan(start, end, m.clock.Location()))
	}
	return nearest.Sub(start), nil
}

// readings returns the instants that m could mean: one on each day if it has no date,
// and two where clocks were put back.
func (m *moment) readings(start, end time.Time) (times []time.Time) {
	c := m.clock
	days := []time.Time{c}
	if !m.hasDate {
		days = nil
		last := end.AddDate(0, 0, 2)
		for day := start.In(c.Location()).AddDate(0, 0, -1); day.Before(last); day = day.AddDate(0, 0, 1) {
			days = append(days, day)
		}
	}
	for _, day := range days {
		year, month, date := day.Date()
		t := time.Date(year, month, date, c.Hour(), c.Minute(), c.Second(), c.Nanosecond(), c.Location())
		times = append(times, t)
		for _, twin := range []time.Time{t.Add(-time.Hour), t.Add(time.Hour)} {
			if !m.hasZone && twin.Hour() == t.Hour() {
				times = append(times, twin)
			}
		}
	}
	return times
}

func spellSpan(start, end time.Time, zone *time.Location) string {
	const layout = "2006-01-02 15:04:05 MST"
	return start.In(zone).Format(layout) + " to " + end.In(zone).Format(layout)
}

// setRange gives the filter its range, now that the trace's own times are known.
func (r *reading) setRange(t *files.Trace) error {
	if !r.hasClockTime() {
		return nil
	}
	start := time.Unix(0, t.Origin)
	end := time.Unix(0, t.End)
	from, err := r.from.resolve(start, end)
	if err != nil {
		return fmt.Errorf("--from %w", err)
	}
	to, err := r.to.resolve(start, end)
	if err != nil {
		return fmt.Errorf("--to %w", err)
	}
	hasEnd := r.to.text != ""
	switch {
	case from > end.Sub(start) || hasEnd && to <= 0:
		return fmt.Errorf("that range is outside the trace, which runs from %s", spellSpan(start, end, time.Local))
	case hasEnd && to <= from:
		return errBadRange
	}
	r.filter.From = int64(max(from, 0))
	r.filter.To = int64(to)
	return nil
}

func (r *reading) hasClockTime() bool { return !r.from.clock.IsZero() || !r.to.clock.IsZero() }

var errBadRange = errors.New("--from and --to must be times into the trace, the one before the other")
