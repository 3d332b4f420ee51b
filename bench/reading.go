package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/lcttrace/lcttrace/internal/explain/spell"
	"github.com/lcttrace/lcttrace/internal/trace/format"
	"github.com/lcttrace/lcttrace/internal/trace/text"
	"github.com/lcttrace/lcttrace/reader"
)

// reading times the commands on real traces that are repeated to a given size.
func reading() {
	printHead("Workload", "Events", "Bytes an event")
	traces := map[string][]byte{}
	for _, w := range append([]string{"tight"}, realWorkloads...) {
		path := filepath.Join(scratch, w+".lct")
		output("", tool(), "run", "--quiet", "--out", path, "./workload", "-for=3s", w)
		traces[w] = must(os.ReadFile(path))
		events := analyze(bytes.NewReader(traces[w])).Events
		printRow(w, spell.Count(events), fmt.Sprintf("%.1f", float64(len(traces[w]))/float64(events)))
	}
	fmt.Println()
	printHead("Command", "Trace", "Events", "Seconds", "Million events a second", "Peak memory")
	big := filepath.Join(scratch, "big.lct")
	for _, size := range []int64{3e7, 3e8} {
		timeCommand("bbolt", big, repeat(big, traces["bbolt"], size), "report")
	}
	minute := filepath.Join(scratch, "minute.lct")
	output("", tool(), "run", "--quiet", "--out", minute, "./workload", "-for=1m", "http")
	timeCommand("a minute of http", minute, analyze(must(os.Open(minute))).Events, "report")
	page := filepath.Join(scratch, "page.html")
	timeCommand("nats", big, repeat(big, traces["nats"], 3e7), "html", "--out", page)
	for _, goroutines := range []int{10_000, 100_000} {
		timeCommand(spell.Count(goroutines)+" in one queue", big, queue(big, goroutines), "report")
	}
	fmt.Printf("\nThe page has %s.\n", spell.Bytes(must(os.Stat(page)).Size()))
	timeOpening(page)
}

// timeOpening times Chromium from its start until it has drawn the page.
func timeOpening(page string) {
	if _, err := exec.LookPath("chromium"); err != nil {
		fmt.Println("Chromium is not installed, so it was not opened.")
		return
	}
	var seconds []float64
	for range 5 {
		cmd := command("", strings.Fields(`chromium --headless --disable-gpu --disable-quic --no-first-run
			--disable-background-networking --disable-component-update --disable-sync --dump-dom`)...)
		cmd.Stderr = nil
		if os.Geteuid() == 0 {
			cmd.Args = append(cmd.Args, "--no-sandbox")
		}
		cmd.Args = append(cmd.Args, "--user-data-dir="+must(os.MkdirTemp(scratch, "")), "file://"+page)
		began := time.Now()
		if !bytes.Contains(must(cmd.Output()), []byte(`<table id="locks"`)) {
			log.Panic("the page was not drawn")
		}
		seconds = append(seconds, time.Since(began).Seconds())
	}
	fmt.Printf("Chromium starts and draws it in %s s.\n", spellMean("%.2f", seconds))
}

func timeCommand(what, path string, events int64, args ...string) {
	var seconds, rates []float64
	var peak int64
	for range 5 {
		cmd := command("", append(append([]string{tool()}, args...), path)...)
		cmd.Stderr = nil
		began := time.Now()
		check(cmd.Run())
		elapsed := time.Since(began).Seconds()
		seconds = append(seconds, elapsed)
		rates = append(rates, float64(events)/elapsed/1e6)
		peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10)
	}
	printRow(args[0], what+", "+spell.Bytes(must(os.Stat(path)).Size()), spell.Count(events),
		spellMean("%.2f", seconds), spellMean("%.1f", rates), spell.Bytes(peak))
}

// repeat writes trace again and again, as one stream, until there are size bytes.
// It returns the number of events.
func repeat(path string, trace []byte, size int64) int64 {
	f := must(os.Create(path))
	defer f.Close()
	var last format.Header
	var data []byte
	for written := int64(0); written < size; {
		for r := reader.NewReader(bytes.NewReader(trace)); ; {
			c, err := r.Next()
			if errors.Is(err, io.EOF) {
				break
			} else if must(c, err).Marker {
				continue
			}
			shift := last.End - c.Start
			for i := range c.Events {
				c.Events[i].Time += shift
			}
			c.Index = last.Index
			c.Before = last.Before
			c.Start = last.End
			c.End += shift
			data = format.Append(data[:0], c)
			written += int64(must(f.Write(data)))
			last.Index = c.Index + 1
			last.Before = c.Before + uint64(len(c.Events))
			last.End = c.End
		}
	}
	return int64(last.Before)
}

// queue writes a trace in which n goroutines queue, and then take turns.
func queue(path string, n int) int64 {
	var lines strings.Builder
	for g := 2; g <= n+1; g++ {
		fmt.Fprintf(&lines, "%d contend lock=mu g=%d stack=main.wait\n", g, g)
	}
	for g := 2; g <= n+1; g++ {
		fmt.Fprintf(&lines, "%dus release lock=mu g=%d stack=main.hold%d\n%[1]d500 enter lock=mu g=%[4]d\n",
			n+g, g-1, g%8, g)
	}
	f := must(os.Create(path))
	defer f.Close()
	w := bufio.NewWriter(f)
	check(errors.Join(text.Parse(w, strings.NewReader(lines.String())), w.Flush()))
	return 3 * int64(n)
}
