package main

import (
	"bytes"
	"encoding/json"
	"log"
	"math"
	"regexp"
	"slices"
	"strings"
)

// twins are the workloads that have one called NAME-fixed, and the class that it fixes.
var twins = []struct{ workload, class string }{
	{"bbolt-commit", "bbolt.DB.rwlock"},
	{"logrus-file", "logrus."},
	{"lru", "lru.Cache.lock"},
	{"sql", "sql.DB"},
	{"gzip", "main.compressor.mu"},
	{"fetch", "main.rateCache.mu"},
	{"applier", "main.ledger.mu"},
	{"fan-out", "main.shard.mu"},
	{"in-pool", "main.ledger.mu"},
	{"etcd-defrag", "etcdserver.EtcdServer.bemu"},
}

// gain compares what reports predict with what the twins gain, untraced.
func gain() {
	printHead("Program", "Fix", "Predicted", "Next limit", "Measured", "Predicted / measured")
	for _, twin := range twins {
		if !regexp.MustCompile(*only).MatchString(twin.workload) {
			continue
		}
		var predicted, measured, errs []float64
		var g prediction
		for round := range max(5, *rounds/6) {
			_, trace := runWorkload(noEdit.binary(twin.workload, round), cell{twin.workload, recording}, "-for=2s")
			g = predict(trace, twin.class)
			speed := func(workload string) float64 {
				s, _ := runWorkload(plain.binary(workload, round), cell{workload, baseline}, "-for=1s")
				return 1 / s["wall_ns"]
			}
			real := speed(twin.workload+"-fixed") / speed(twin.workload)
			predicted = append(predicted, math.Log(g.Gain))
			measured = append(measured, math.Log(real))
			errs = append(errs, math.Log(g.Gain/real))
		}
		printRow(twin.workload, "`"+g.Lock+g.Name+"`",
			spellRatio(predicted), g.Limit, spellRatio(measured), spellRatio(errs))
	}
}

// A prediction is a lock or a queue in the JSON of a report.
type prediction struct {
	Lock, Name string
	Gain       float64
	Limit      string `json:"next_limit"`
}

func predict(trace []byte, class string) prediction {
	cmd := command("", tool(), "report", "--json", "-")
	cmd.Stdin = bytes.NewReader(trace)
	var report struct{ Locks, Queues []prediction }
	check(json.Unmarshal(must(cmd.Output()), &report))
	all := slices.Concat(report.Queues, report.Locks)
	i := slices.IndexFunc(all, func(p prediction) bool { return strings.HasPrefix(p.Lock+p.Name, class) })
	if i < 0 {
		log.Panicf("the report has no %s", class)
	}
	return all[i]
}
