package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// A sample has the figures of one run, by name.
type sample map[string]float64

// A process runs a workload for a slice of time whenever it is asked to.
type process struct {
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *json.Decoder
	trace  string
}

func workloadCommand(binary string, c cell, trace string, flags []string) *exec.Cmd {
	args := slices.Concat([]string{binary, "-tracer=" + c.variant.tracer, "-out=" + trace}, flags)
	return command("", append(args, c.workload)...)
}

// runWorkload returns the figures that a run prints, and what its tracer wrote.
func runWorkload(binary string, c cell, flags ...string) (s sample, trace []byte) {
	path := filepath.Join(scratch, "trace")
	defer os.Remove(path)
	check(json.Unmarshal(must(workloadCommand(binary, c, path, flags).Output()), &s))
	return s, must(os.ReadFile(path))
}

// startProcess returns one that has warmed up.
func startProcess(c cell, layout int, flags ...string) *process {
	p := &process{trace: filepath.Join(must(os.MkdirTemp(scratch, "")), "trace")}
	p.cmd = workloadCommand(c.variant.build.binary(c.workload, layout), c, p.trace, append(flags, "-slices"))
	p.input = must(p.cmd.StdinPipe())
	p.output = json.NewDecoder(must(p.cmd.StdoutPipe()))
	check(p.cmd.Start())
	p.slice(on)
	return p
}

// A setting says whether a slice is traced.
type setting string

const (
	on  setting = "on"
	off setting = "off"
)

func (p *process) slice(tracing setting) (s sample) {
	must(fmt.Fprintln(p.input, tracing))
	check(p.output.Decode(&s))
	return s
}

// end returns the figures of all the slices together, and what the tracer wrote.
func (p *process) end() (s sample, trace []byte) {
	defer os.Remove(p.trace)
	check(p.input.Close())
	check(p.output.Decode(&s))
	check(p.cmd.Wait())
	return s, must(os.ReadFile(p.trace))
}
