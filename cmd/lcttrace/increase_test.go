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
	const timer, publisher = 0, 2
	service := func(doing string, waker, length int) *Story {
		s := new(Story)
		for now := 0; now < 2000; now += 20 {
			s.Span(publisher, now, now+20, "sleep", "main.publish:1")
		}
		for g := 10; g < 30; g++ {
			for now := 0; now+length <= 2000; now += length {
				s.Sleep(g, now, now+length, doing, "main.poll:1", waker)
				s.Request(g, now, now+length, "poll")
			}
		}
		for now := 100; now <= 2000; now += 100 {
			s.At(now, "requests text=get value=1 span=1ms")
			s.At(now, "peak value=21")
		}
		return s
	}
	longer := func(doing string, waker, before int) string {
		return fmt.Sprint(failures(t, service(doing, waker, before), service(doing, waker, 400)))
	}
	Equal(t, "fewer events", longer("select", publisher, 200), "[]")
	Contains(t, longer("select", timer, 200), "latency poll")
	Contains(t, longer("network", timer, 200), "latency poll")
	Contains(t, longer("select", publisher, 20), "latency poll")
}

func TestTheWaitsOfLongPollsAreNotThoseOfOtherRequests(t *testing.T) {
	service := func(pollers int) *Story {
		s := new(Story)
		for now := 0; now < 2000; now += 250 {
			s.Span(2, now, now+240, "sleep", "main.publish:1")
			for g := 10; g < 10+pollers; g++ {
				s.Sleep(g, now, now+240, "select", "main.poll:1", 2)
				s.Wait(g, now+240, now+250, "main.mu", "main.poll:2")
				s.Request(g, now, now+250, "poll")
			}
			s.At(now+250, "requests text=get value=10 span=10ms")
			s.At(now+250, "peak value=21")
		}
		return s
	}
	Equal(t, "more polls", failures(t, service(10), service(30)), nil)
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
