package sample

import "sync/atomic"

// MaxDepth is how many frames of a stack are kept, innermost first.
const MaxDepth = 64

// A Stack has room for the return addresses of one row.
type Stack [MaxDepth]uintptr

// A RowKind says what a [Row] reports.
type RowKind uint8

// The kinds of row. Each becomes the event of the same name, which package format describes.
const (
	TickRow RowKind = iota
	SpanRow
	GoStartRow
	GoEndRow
)

// A Row is a part of the wait graph, as the scheduler saw it.
type Row struct {
	Begin, End       Time
	Goroutine, Waker uint64
	Creator          uintptr // the return address of the go statement
	Target           Addr    // the lock or the queue that it waited for

	Stack, WakerStack, Labels Ref
	Request, Waits            uint32

	Kind     RowKind
	Doing    Activity
	Queue    QueueKind
	GaveUp   bool // it left the queue with nothing
	IsAsking bool // it has slept on a channel that it had made for an answer
	IsFolded bool // it is the mean of so many Waits, of as many goroutines
}

// A Ref finds a list of words in a [Log]; 0 for none. It is the number of a page, modulo 256, above
// the place of the list's first word.
type Ref uint32

const (
	pages     = 3
	wordBits  = 20
	pageWords = 1 << wordBits
	pageRows  = 1 << 18
	// The writer is called long before a page is full, so most of it is never touched. From crowdedRows on it
	// has room left only for goroutines to end.
	usualRows   = 1 << 14
	crowdedRows = 1 << 16
	usualWords  = 1 << 18
)

// A Page holds the rows that come between two flushes, and each of their stacks once. It has no
// pointers. The zero Page is empty.
type Page struct {
	users       atomic.Int32 // threads that are adding to it
	rows, words atomic.Int64 // that were asked for, which may be more than fit
	brief       atomic.Int64 // spans that cover just one tick

	recent [1 << 12]atomic.Uint32 // the places of lists, by their hash
	folds  [1 << 9]fold
	row    [pageRows]Row
	word   [pageWords]uintptr // each list has its length first
}

// A Log takes rows from the scheduler and from signal handlers, which can neither allocate nor wait.
// They add to one page while the writer reads the page before. The one before that is kept for its
// stacks: a waker's is stored some time before its sleeper runs, and adds the row.
type Log struct {
	Pages [pages]*Page // nil until recording first begins
	turns atomic.Int64
}

// enter returns the current page and its number. The caller must subtract itself from the page's
// users, and must not be preempted until then.
//
//go:norace
func (l *Log) enter() (*Page, int64) {
	for {
		number := l.turns.Load()
		p := l.Pages[number%pages]
		p.users.Add(1)
		if l.turns.Load() == number {
			return p, number
		}
		p.users.Add(-1)
	}
}

// Add adds a row, unless the page is full. It reports whether the writer is now to be called.
//
//go:norace
func (l *Log) Add(r *Row, isBrief bool) (isFilling bool) {
	p, _ := l.enter()
	n := p.rows.Add(1)
	if n <= pageRows {
		p.row[n-1] = *r
	}
	if isBrief {
		p.brief.Add(1)
	}
	isFilling = p.isFilling()
	p.users.Add(-1)
	return isFilling
}

//go:nosplit
//go:norace
func (p *Page) isFilling() bool { return p.rows.Load() >= usualRows || p.words.Load() >= usualWords }

// Intern stores a copy of words, unless the page has one. It returns 0 if there is no room.
//
//go:norace
func (l *Log) Intern(words []uintptr) Ref {
	if len(words) == 0 {
		return 0
	}
	p, number := l.enter()
	place := p.intern(words)
	p.users.Add(-1)
	return refAt(number, place)
}

//go:norace
func refAt(page int64, place uint32) Ref {
	return Ref(min(place, 1)) * (Ref(uint8(page))<<wordBits | Ref(place))
}

//go:norace
func (p *Page) intern(words []uintptr) (place uint32) {
	var hash uint64
	for _, w := range words {
		hash = hash*31 + uint64(w)
	}
	recent := &p.recent[Mix(hash)%uint64(len(p.recent))]
	if place = recent.Load(); place != 0 && isSame(p.list(place), words) {
		return place
	}
	size := int64(1 + len(words))
	start := p.words.Add(size) - size
	if start+size > pageWords {
		return 0
	}
	p.word[start] = uintptr(len(words))
	copy(p.word[start+1:], words)
	recent.Store(uint32(start + 1))
	return uint32(start + 1)
}

//go:norace
func (p *Page) list(place uint32) []uintptr { return p.word[place:][:p.word[place-1]] }

//go:norace
func isSame(a, b []uintptr) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range a {
		if a[i] != b[i] {
			return false
		}
	}
	return true
}

// IsFilling reports whether the writer has been called, and has not come yet.
//
//go:norace
func (l *Log) IsFilling() bool {
	p, _ := l.enter()
	isFilling := p.isFilling()
	p.users.Add(-1)
	return isFilling
}

// TakeBrief returns how many spans that cover just one tick have come since the last call, or since the
// page was turned.
//
//go:norace
func (l *Log) TakeBrief() int64 {
	p, _ := l.enter()
	brief := p.brief.Swap(0)
	p.users.Add(-1)
	return brief
}
