package lctprom_test

import (
	"fmt"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/lcttrace/lcttrace/contention/lctprom"
)

func ExampleNewCollector() {
	registry := prometheus.NewRegistry()
	registry.MustRegister(lctprom.NewCollector())

	// A lock gets its series once somebody has waited for it.
	families, _ := registry.Gather()
	for _, f := range families {
		fmt.Println(f.GetName())
	}
	// Output:
	// lcttrace_cpu_seconds_total
	// lcttrace_lost_events_total
	// lcttrace_recording
}
