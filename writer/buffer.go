package writer

import (
	"math"
	"sync/atomic"

	"github.com/lcttrace/lcttrace/internal/record/rt"
)

const (
	blockRecords = 128
	maxProcs     = 1024

	// Blocks in the pool, beside two for each P: 2.6 MB, and 21 MB in mode all.
	// They are allocated on first use.
	fewBlocks  = 256
	manyBlocks = 2048
)

// A block is filled by one P and read by the flusher, at the same time.
type block struct {
	records [blockRecords]Record
	filled  uint32 // published after each record
	read    uint32 // the flusher's own
}

// buffers are the records not yet flushed.
type buffers struct {
	current [maxProcs]struct {
		*block
		_ [rt.CacheLine - 8]byte
	}
	pool [manyBlocks + 2*maxProcs]struct {
		taken atomic.Bool
		block atomic.Pointer[block]
	}
	next, limit atomic.Int64 // pool[next:limit] has not been tried since the last drain

	lost, lostFrom, lostTo atomic.Int64
}

// Put adds a record to the stream, or counts it as lost.
//
//go:norace
func (w *Writer) Put(r *Record) {
	p := rt.Pin()
	b := (*block)(nil)
	filling := false
	if p < maxProcs {
		own := &w.buffers.current[p]
		if own.block == nil {
			own.block, filling = w.buffers.take()
		}
		if b = own.block; b != nil {
			n := b.filled
			b.records[n] = *r
			if rt.Publish(&b.filled, n+1); n+1 == blockRecords {
				own.block = nil
			}
		}
	}
	rt.Unpin(p)
	if b == nil {
		w.buffers.lose(r)
	}
	if filling {
		signal(w.urgent)
	}
	w.touch()
}

// take returns an empty block, or nil. filling is true when a quarter of the
// pool is gone, which leaves the rest for the time that a flush takes.
//
//go:norace
func (s *buffers) take() (b *block, filling bool) {
	for limit := s.limit.Load(); s.next.Load() < limit; {
		i := s.next.Add(1) - 1
		filling = filling || i == limit/4
		if i < limit && s.pool[i].taken.CompareAndSwap(false, true) {
			if b = s.pool[i].block.Load(); b == nil {
				b = new(block)
				s.pool[i].block.Store(b)
			}
			break
		}
	}
	return b, filling
}

//go:norace
func (s *buffers) lose(r *Record) {
	n, t := int64(1), int64(r.Time)
	if r.End != 0 {
		n, t = 2, int64(r.End)
	}
	s.lostFrom.CompareAndSwap(0, t)
	s.lostTo.Store(t)
	s.lost.Add(n)
}

// losses returns the events lost since the last call, and when.
func (s *buffers) losses() (n int64, from, to rt.Ticks) {
	if n = s.lost.Swap(0); n == 0 {
		return 0, 0, 0
	}
	if to = rt.Ticks(s.lostTo.Load()); to == 0 {
		to = math.MaxInt64
	}
	return n, rt.Ticks(s.lostFrom.Swap(0)), to
}

// drain appends the new records of every block, those of idle Ps included, and
// frees the blocks that are full. One goroutine at a time may call it.
//
//go:norace
func (s *buffers) drain(records []Record) []Record {
	// Growing block by block would copy megabytes many times, while the pool runs dry.
	if n := len(records) + int(s.next.Load())*blockRecords; n > cap(records) {
		records = append(make([]Record, 0, n+n/4), records...)
	}
	for i := range s.pool {
		slot := &s.pool[i]
		b := slot.block.Load()
		if b == nil {
			continue
		}
		filled := atomic.LoadUint32(&b.filled)
		records = append(records, b.records[b.read:filled]...)
		if b.read = filled; filled == blockRecords {
			*b = block{} // or every garbage collection would follow its pointers
			slot.taken.Store(false)
		}
	}
	s.next.Store(0)
	return records
}
