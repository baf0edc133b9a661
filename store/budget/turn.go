package budget

import (
	"context"
	"time"
)

// MaxWait is how long a request waits for its turn and for room before it is refused.
const MaxWait = 20 * time.Second

// Wait is Take for a request that holds nothing that others need, such as a connection. It queues where there is no room.
func (a *Account) Wait(ctx context.Context, n int) (err error) {
	if err = a.Take(n); err == ErrShort { //nolint:errorlint // Take does not wrap it.
		a.Settle(a.Held())
		a.InTurn(ctx, func() { err = a.Take(n) })
	}
	return err
}

// InTurn queues for the turn and runs work, during which Take waits for room. The turn goes round the tenants that
// want it, and round the callers of each. InTurn reports false, and has not run work, if the turn did not come in time.
func (a *Account) InTurn(ctx context.Context, work func()) bool {
	ctx, cancel := context.WithTimeout(ctx, MaxWait)
	defer cancel()
	b := a.budget
	lines, held := a.enqueue()
	if lines == nil {
		return false
	}
	passed := 0
	for passed < len(lines) && enter(ctx, lines[passed]) {
		passed++
	}

	b.mu.Lock()
	b.queued -= held
	b.changeShares(a.caller, func(s *share) { s.queued -= held })
	b.stat.Waiting--
	if passed == len(lines) {
		a.turn = ctx.Done()
	}
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		a.turn = nil
		for _, line := range lines[:passed] {
			<-line
		}
		b.changeShares(a.caller, func(s *share) { s.queueing-- })
	}()

	if passed == len(lines) {
		work()
	}
	return passed == len(lines)
}

// enqueue returns the lines that lead to the turn, or nil if the account may not queue, and what it holds meanwhile.
func (a *Account) enqueue() (lines []chan struct{}, held int) {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if a.ceiling > 0 || b.queued+a.held > b.size/queuePart || b.shareOf(a.caller.wholeTenant()).queued+a.held > b.size/tenantQueuePart {
		return nil, 0
	}
	b.queued += a.held
	b.stat.Waiting++
	b.wake()
	b.changeShares(a.caller, func(s *share) {
		s.queueing++
		s.queued += a.held
		lines = append(lines, s.line)
	})
	return append(lines, b.turn), a.held
}

func enter(ctx context.Context, line chan<- struct{}) bool {
	select {
	case line <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

// awaitRoom lets go of the lock until some bytes are given back. It reports false once the account may wait no longer.
func (a *Account) awaitRoom() bool {
	b := a.budget
	if b.freed == nil {
		b.freed = make(chan struct{})
	}
	freed, expired := b.freed, a.turn
	b.blocked++
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		b.blocked--
	}()
	select {
	case <-freed:
		return true
	case <-expired:
		return false
	}
}
