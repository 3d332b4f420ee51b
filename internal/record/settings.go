package record

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lcttrace/lcttrace/writer"
)

// settings are the parsed form of the text that Start takes.
type settings struct {
	file    writer.File
	ring    int64
	all     bool
	only    []string
	minWait time.Duration
	rate    int // 0 for no thinning
	sleeps  bool
}

// parsers maps each setting's name to what reads it. A setting's environment
// variable is LCTTRACE_ and its name in capitals.
func (s *settings) parsers() map[string]func(string) error {
	return map[string]func(string) error{
		"out":           text(&s.file.Path),
		"mode":          choice(&s.all, "contended", "all"),
		"only":          list(&s.only),
		"min_wait":      duration(&s.minWait),
		"rate":          s.parseRate,
		"sleeps":        choice(&s.sleeps, "off", "on"),
		"rotate_size":   size(&s.file.RotateSize),
		"rotate_age":    duration(&s.file.RotateAge),
		"max_size":      size(&s.file.MaxSize),
		"ring":          size(&s.ring),
		"trigger":       duration(&s.file.Trigger),
		"trigger_every": duration(&s.file.TriggerEvery),
	}
}

// A SettingError reports a value that a setting cannot have.
type SettingError struct{ Name, Value, Want string }

func (e *SettingError) Error() string { return fmt.Sprintf("%s is %q: %s", e.Name, e.Value, e.Want) }

func parseSettings(text map[string]string) (*settings, error) {
	s := &settings{rate: defaultRate}
	parsers := s.parsers()
	for _, name := range slices.Sorted(maps.Keys(text)) {
		parse := parsers[name]
		value := text[name]
		if parse == nil {
			return nil, fmt.Errorf("there is no setting %q", name)
		}
		if value == "" {
			continue
		}
		if err := parse(value); err != nil {
			return nil, &SettingError{name, value, err.Error()}
		}
	}
	f := &s.file
	if f.Trigger > 0 {
		if f.Path == "" {
			return nil, &SettingError{"trigger", text["trigger"], "a trigger needs an output file"}
		}
		s.ring = cmp.Or(s.ring, 4<<20)
		f.TriggerEvery = cmp.Or(f.TriggerEvery, time.Minute)
	}
	f.DumpOnly = s.ring > 0
	if f.RotateSize > 0 || f.RotateAge > 0 || f.Trigger > 0 {
		f.MaxSize = cmp.Or(f.MaxSize, max(1<<30, 2*f.RotateSize))
	}
	f.RotateSize = cmp.Or(f.RotateSize, f.MaxSize/8)
	if f.RotateSize > f.MaxSize/2 {
		return nil, &SettingError{"rotate_size", text["rotate_size"], "want at most half of the total size"}
	}
	return s, nil
}

// Check reports whether text holds valid settings.
func Check(text map[string]string) error {
	_, err := parseSettings(text)
	return err
}

// EnvName returns the environment variable of a setting.
func EnvName(setting string) string { return "LCTTRACE_" + strings.ToUpper(setting) }

// Environment returns the settings that environment variables give.
func Environment() map[string]string {
	text := map[string]string{}
	for name := range new(settings).parsers() {
		if value := os.Getenv(EnvName(name)); value != "" {
			text[name] = value
		}
	}
	return text
}

func text(to *string) func(string) error {
	return func(v string) error {
		*to = v
		return nil
	}
}

func list(to *[]string) func(string) error {
	return func(v string) error {
		*to = strings.FieldsFunc(v, func(r rune) bool { return r == ',' })
		return nil
	}
}

func choice(into *bool, no, yes string) func(string) error {
	return func(v string) error {
		*into = v == yes
		if v != no && v != yes {
			return fmt.Errorf("want %s or %s", no, yes)
		}
		return nil
	}
}

func duration(into *time.Duration) func(string) error {
	return func(v string) (err error) {
		*into, err = time.ParseDuration(v)
		if err != nil || *into < 0 {
			return errors.New("want a duration such as 10ms")
		}
		return nil
	}
}

func size(into *int64) func(string) error {
	return func(v string) error {
		digits := strings.TrimRight(v, "KMGiB")
		unit, known := map[string]int64{
			"": 1, "B": 1, "KB": 1e3, "MB": 1e6, "GB": 1e9, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30,
		}[v[len(digits):]]
		n, err := strconv.ParseInt(digits, 10, 64)
		if !known || err != nil || n < 0 || n > math.MaxInt64/4/unit {
			return errors.New("want a size such as 64MB")
		}
		*into = n * unit
		return nil
	}
}

func (s *settings) parseRate(v string) error {
	if v == "unlimited" {
		s.rate = 0
		return nil
	}
	rate, err := strconv.Atoi(v)
	if err != nil || rate < 1000 {
		return errors.New("want 1000 or more events a second, or unlimited")
	}
	s.rate = rate
	return nil
}
