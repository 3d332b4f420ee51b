package main

import (
	"fmt"
	"testing"

	"github.com/lcttrace/lcttrace/internal/show/report"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// failures returns the rules that after fails, against the baseline before.
func failures(t *testing.T, before, after *Story) (rules []string) {
	t.Helper()
	baseline := Write(t, t.TempDir(), "old.lct", string(before.Trace(t, 2000)))
	check := decode[report.Check](t, after.Trace(t, 2000), "check", "--baseline", baseline, "--max-increase", "25%")
	for _, r := range check.Results {
		if !r.Passed {
			rules = append(rules, fmt.Sprint(r.Rule, " ", r.Request))
		}
	}
	return rules
}

func TestASmallKindOfRequestMayRegressBesideLongPolls(t *testing.T) {
	service := func(latency int) *Story {
		s := new(Story)
		for now := 100; now <= 2000; now += 100 {
			s.At(now, "requests text=poll value=100 span=100s")
			s.At(now, "requests text=get value=10 span=%dms", 10*latency)
			s.At(now, "peak value=1000")
		}
		return s
	}
	Equal(t, "the same", failures(t, service(2), service(2)), nil)
	Equal(t, "slower", failures(t, service(2), service(6)), []string{"latency get"})
}

func TestALongPollIsNoRegressionForStayingOpen(t *testing.T) {
	service := func(doing string, length int) *Story {
		s := new(Story)
		for g := 10; g < 30; g++ {
			for now := 0; now+length <= 2000; now += length {
				s.Span(g, now, now+length, doing, "main.poll:1")
				s.Request(g, now, now+length, "poll")
			}
		}
		for now := 100; now <= 2000; now += 100 {
			s.At(now, "requests text=get value=1 span=1ms")
			s.At(now, "peak value=21")
		}
		return s
	}
	Equal(t, "fewer events", failures(t, service("select", 200), service("select", 400)), nil)
	Contains(t, fmt.Sprint(failures(t, service("network", 200), service("network", 400))), "latency poll")
	Contains(t, fmt.Sprint(failures(t, service("select", 20), service("select", 400))), "latency poll")
}

func TestAPipelineMayRegressWithoutMoreWaiting(t *testing.T) {
	pipeline := func(each int) *Story {
		s := new(Story)
		for now := 0; now+each <= 2000; now += each {
			s.Span(20, now, now+each, "syscall", "main.write:1")
			s.Sleep(10, now, now+each, "chan send", "main.read:1", 20)
		}
		return s
	}
	Equal(t, "the same", failures(t, pipeline(10), pipeline(10)), nil)
	Equal(t, "slower", failures(t, pipeline(10), pipeline(16)), []string{"work "})
}
