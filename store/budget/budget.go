// Package budget bounds the memory that all of a server's requests hold together.
//
// Each request has an Account, from which it takes bytes as it comes to need them. A request that finds no room
// gives back what it has built, queues for the turn, and starts over. Only the holder of the turn waits for room while
// it holds memory, and it never waits for what the queue holds, so holders cannot deadlock.
//
// An eighth of the budget is a reserve for small requests, of which no caller or tenant can take all. They are
// therefore served while large requests and stalled clients hold the rest.
package budget

import (
	"sync"
	"time"

	"github.com/docket/docket/store/fault"
)

// Default is the size of a server's budget unless it is set. A full page of the longest descriptions needs about 190 MiB.
const Default = 256 << 20

// These divide the size of a budget.
const (
	reservePart       = 8  // The reserve.
	tenantReservePart = 16 // What one tenant may hold of the reserve.
	callerReservePart = 32 // What one caller may hold of it.
	smallPart         = 64 // The largest request that may use it.
	queuePart         = 32 // What the requests in the queue may hold together.
	tenantQueuePart   = 64 // What one tenant's requests in it may hold.
	pinnedPart        = 4  // What one caller's subscriptions may hold.
)

// ErrShort refuses work for which there is no room at present.
var ErrShort = fault.New(fault.Unavailable, "The server's memory budget is in use by other requests. Try again.")

// Budget is a number of bytes that accounts share. It is safe for concurrent use.
type Budget struct {
	size int
	turn chan struct{}
	// disk bounds the spools, whose files go in the first of folders that takes them.
	disk    *Budget
	folders []string

	mu     sync.Mutex
	stat   Stat
	shares map[party]*share
	// reserved and queued are the parts of stat.Used that are from the reserve, and that the queue holds.
	reserved, queued int
	// blocked is positive while the holder of the turn waits for room. freed closes when some is given back.
	blocked     int
	freed       chan struct{}
	lastRefusal time.Time
}

// Stat describes a budget.
type Stat struct {
	// Size, Used and Peak are in bytes.
	Size, Used, Peak int
	// Waiting counts the requests that are queued for the turn.
	Waiting int
}

// New returns a budget of size bytes. Spools use the system's temporary folder, or else one of the fallback folders.
func New(size int, fallback ...string) *Budget {
	b := sized(size)
	b.disk, b.folders = sized(maxSpooled), append([]string{""}, fallback...)
	return b
}

func sized(size int) *Budget {
	return &Budget{size: size, stat: Stat{Size: size}, turn: make(chan struct{}, 1), shares: map[party]*share{}}
}

// Stat returns the budget's present state.
func (b *Budget) Stat() Stat {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stat
}

// Small is the size of the largest request that is served from the reserve.
func (b *Budget) Small() int { return b.size / smallPart }

// common is the part of the budget that any request may use.
func (b *Budget) common() int { return b.size - b.size/reservePart }

// grant adds n bytes to an account if there is room for them. The caller holds the lock.
func (b *Budget) grant(a *Account, n int) bool {
	room := b.common() - (b.stat.Used - b.reserved)
	switch {
	case a.turn != nil:
		room += b.queued // Those in the queue give nothing back before this account does.
	case b.blocked > 0 && a.held <= b.Small():
		room = 0 // New requests must not overtake the one that waits.
	}
	if b.stat.Used+n > b.size || n > room && !b.fromReserve(a, n) {
		return false
	}
	b.add(a, n)
	return true
}

func (b *Budget) fromReserve(a *Account, n int) bool {
	if a.held+n > b.Small() || b.reserved+n > b.size/reservePart ||
		b.shareOf(a.caller).reserved+n > b.size/callerReservePart ||
		b.shareOf(a.caller.wholeTenant()).reserved+n > b.size/tenantReservePart {
		return false
	}
	b.addReserved(a, n)
	return true
}

// add changes what an account holds by n bytes, which may be negative. The caller holds the lock.
func (b *Budget) add(a *Account, n int) {
	a.held += n
	b.stat.Used += n
	b.stat.Peak = max(b.stat.Peak, b.stat.Used)
	if n >= 0 {
		return
	}
	if a.reserved > 0 {
		b.addReserved(a, max(n, -a.reserved))
	}
	b.wake()
}

func (b *Budget) addReserved(a *Account, n int) {
	a.reserved += n
	b.reserved += n
	b.changeShares(a.caller, func(s *share) { s.reserved += n })
}

// wake has the holder of the turn look for room again.
func (b *Budget) wake() {
	if b.freed != nil {
		close(b.freed)
		b.freed = nil
	}
}
