package main

import (
	"syscall"
	"time"
)

// A step is a part of a hold. System calls and sleeps count as the slow holder's time, and the rest as the fast one's.
type step struct {
	activity activity
	do       func(*player)
}

// mixed takes those steps in each hold.
func mixed(all ...step) func(*player, int) {
	return func(p *player, _ int) { p.mixedHolder(all) }
}

func (p *player) mixedHolder(all []step) {
	began := p.take(&p.table.mu)
	for _, s := range all {
		s.do(p)
		ended := p.table.now()
		p.spans = append(p.spans, span{s.activity, began, ended})
		began = ended
	}
	p.table.mu.Unlock()
	p.state = steps(p.state, unit)
}

func compute(n int) step {
	return step{holdingFast, func(p *player) { p.state = steps(p.state, n) }}
}

func allocate(objects int) step {
	return step{holdingFast, func(p *player) {
		for range objects {
			p.kept = make([]byte, 256)
		}
	}}
}

func call(bytes int) step {
	return step{holdingSlow, func(p *player) { must(syscall.Pwrite(p.table.fd, p.table.block[:bytes], 0)) }}
}

func sleep(d time.Duration) step {
	return step{holdingSlow, func(*player) { time.Sleep(d) }}
}
