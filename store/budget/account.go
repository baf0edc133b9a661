package budget

import (
	"context"
	"math"
	"runtime"
	"time"

	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

// Account is what one request holds of a budget. It is safe for concurrent use.
type Account struct {
	budget *Budget
	caller party

	// The budget's lock guards these.
	held, reserved, pinned int
	ceiling, spare         int
	refused, closed        bool
	// turn is set while the account has the turn, and closes when it may wait no longer.
	turn <-chan struct{}
}

// A request that holds more than yieldAfter lets other goroutines go first whenever it takes more. A crowd of
// such requests would otherwise each keep a core for 10 ms at every step of a small one.
const yieldAfter = 2 << 20

type accountKey struct{}

// Open returns a new account for the context's actor, and a context that carries it. Callers with no token count as one.
func (b *Budget) Open(ctx context.Context) (context.Context, *Account) {
	a := &Account{budget: b}
	if actor := access.ActorOf(ctx); actor != nil {
		a.caller = party{tenant: actor.Tenant, subject: actor.Subject}
	}
	return context.WithValue(ctx, accountKey{}, a), a
}

var unbounded = New(math.MaxInt / 2)

// From returns the context's account. Work outside a request gets one that is never refused.
func From(ctx context.Context) *Account {
	if a, ok := ctx.Value(accountKey{}).(*Account); ok {
		return a
	}
	return &Account{budget: unbounded}
}

// Budget returns the budget that the account draws on.
func (a *Account) Budget() *Budget { return a.budget }

// Take adds n bytes to the account. Where there is no room it returns ErrShort at once, unless the account has the turn.
// It returns LIMIT_EXCEEDED where no wait would help.
func (a *Account) Take(n int) error {
	a.budget.mu.Lock()
	err := a.take(n)
	large := a.held > yieldAfter
	a.budget.mu.Unlock()
	if large {
		runtime.Gosched()
	}
	return err
}

func (a *Account) take(n int) error {
	b := a.budget
	for {
		switch {
		case a.closed || a.ceiling > 0 && a.held+n > a.ceiling:
			a.refused = true
			return ErrShort
		case a.held+n > b.common():
			return fault.New(fault.LimitExceeded,
				"The request needs more than the %d MiB that the server's memory budget has for one. Ask for smaller pages or fewer fields.", b.common()>>20)
		case b.grant(a, n):
			return nil
		case a.turn == nil || !a.awaitRoom():
			a.refused, b.lastRefusal = true, time.Now()
			return ErrShort
		}
	}
}

// Give returns n bytes to the budget.
func (a *Account) Give(n int) {
	if n == 0 {
		return
	}
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	a.budget.add(a, -min(n, a.held))
}

// Held returns how many bytes the account holds.
func (a *Account) Held() int {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	return a.held
}

// Headroom returns the most that Take could add, once nobody else holds anything.
func (a *Account) Headroom() int { return a.budget.common() - a.Held() }

// Vacate declares that n of the bytes held are no longer in use. The account keeps them for the request's writes:
// a large request is too large to queue again, so it must not come to need more.
func (a *Account) Vacate(n int) {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	a.spare += n
}

// Spare returns how many bytes have been vacated.
func (a *Account) Spare() int {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	return a.spare
}

// Settle ends a piece of work, of which n bytes remain in use, and reports whether Take found no room during it.
// It cannot fail, since those bytes exist already.
func (a *Account) Settle(n int) (refused bool) {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	if !a.closed {
		a.budget.add(a, n-a.held)
	}
	refused, a.refused = a.refused, false
	return refused
}

// Limit has Take refuse past n bytes, and keeps the account from queueing. It is for work that can be done in smaller steps.
func (a *Account) Limit(n int) {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	a.ceiling = n
}

// Pin declares that the account keeps its bytes for as long as the client likes, as a subscription's does.
// Nobody can wait for such bytes, so each caller may pin only a part of the budget.
func (a *Account) Pin() error {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if limit := b.size / pinnedPart; b.shareOf(a.caller).pinned+a.held > limit {
		return fault.New(fault.LimitExceeded,
			"The documents and variables of this caller's subscriptions would pass the limit of %d MiB of memory. End one first.", limit>>20)
	}
	a.pin(a.held)
	return nil
}

func (a *Account) pin(n int) {
	a.budget.changeShares(a.caller, func(s *share) { s.pinned += n - a.pinned })
	a.pinned = n
}

// Close gives back all that the account holds.
func (a *Account) Close() {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	a.closed = true
	a.budget.add(a, -a.held)
	if a.pinned > 0 {
		a.pin(0)
	}
}
