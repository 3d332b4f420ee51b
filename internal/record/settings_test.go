package record

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/lcttrace/lcttrace/writer"
)

// The names are released, so none may leave this list.
func TestEveryVariable(t *testing.T) {
	for setting := range strings.FieldsSeq(`OUT=x.lct MODE=all ONLY=a,b MIN_WAIT=1ms RATE=5000 SLEEPS=on ROTATE_SIZE=2MB
		ROTATE_AGE=1h MAX_SIZE=1GiB RING=64KiB TRIGGER=2s TRIGGER_EVERY=3m`) {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv("LCTTRACE_"+name, value)
	}
	got, err := parseSettings(Environment())
	want := &settings{
		file: writer.File{
			Path:         "x.lct",
			RotateSize:   2e6,
			RotateAge:    time.Hour,
			MaxSize:      1 << 30,
			DumpOnly:     true,
			Trigger:      2 * time.Second,
			TriggerEvery: 3 * time.Minute,
		},
		ring: 64 << 10, all: true, only: []string{"a", "b"}, minWait: time.Millisecond, rate: 5000, sleeps: true,
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for name, value := range map[string]string{
		"min_wait": "-1s",
		"rate":     "10",
		"ring":     "1TB",
		"max_size": "99999999999GB",
		"sleeps":   "yes",
		"colour":   "red",
	} {
		if err := Check(map[string]string{name: value}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s=%s: %v", name, value, err)
		}
	}
}
