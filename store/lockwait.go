package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/docket/docket/store/fair"
)

// A lock is usually held for a millisecond, and PostgreSQL's own queue then hands it on fastest. A write that has
// waited there for lockPatience rolls back and joins a queue in the server, where it holds no slot, connection or lock.
const (
	lockPatience    = 25 * time.Millisecond
	maxLockPatience = 200 * time.Millisecond
	// The first in a queue tries the lock again after a pause, since its holder may be another server.
	firstLockPause, lastLockPause = 10 * time.Millisecond, 100 * time.Millisecond
)

var errStillBusy = errors.New("the lock is still busy")

// lockQueues holds a queue for each lock that this server has found busy.
type lockQueues struct {
	mu     sync.Mutex
	byKey  map[int64]*lockQueue
	queued int
	// watching is set while one write waits in PostgreSQL's queue for a busy lock. By tries alone, it would never
	// get in between the transactions of an import.
	watching atomic.Bool
}

type lockQueue struct {
	head    *fair.Scheduler
	members int
	// cleared ends once the lock is changing hands quickly again.
	cleared context.Context
	clear   context.CancelFunc
}

// busy returns the keys of the locks that have a queue.
func (l *lockQueues) busy() []int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.byKey))
}

func (l *lockQueues) length() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.queued
}

func (l *lockQueues) join(key int64) (q *lockQueue, leave func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if q = l.byKey[key]; q == nil || q.cleared.Err() != nil {
		q = &lockQueue{head: fair.New(1)}
		q.cleared, q.clear = context.WithCancel(context.Background())
		l.byKey[key] = q
	}
	q.members++
	l.queued++
	return q, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.queued--
		if q.members--; l.byKey[key] == q && (q.members == 0 || q.cleared.Err() != nil) {
			delete(l.byKey, key)
		}
	}
}

// attemptAfter makes the next attempt once the lock that stopped the last one can be had.
func (w *writer) attemptAfter(ctx context.Context, key int64, fn func(*Tx) error) error {
	q, leave := w.db.locks.join(key)
	defer leave()
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(q.cleared, stop)()
	release, err := q.head.Acquire(waiting, PartyOf(w.actor))
	if err != nil {
		return ErrRetry // The queue has cleared, or else the attempt will find that ctx has ended.
	}
	defer release()

	// The whole queue waits for its head, which therefore must not wait behind its own caller's other work.
	party := fair.Party{Tenant: PartyOf(w.actor).Tenant}
	for pause := firstLockPause; q.cleared.Err() == nil; {
		var locked time.Time
		var watched bool
		err := w.attempt(ctx, party, func(tx *Tx) (err error) {
			if watched, err = tx.tryBusyLock(ctx, key); err != nil {
				return err
			}
			locked = time.Now()
			return fn(tx)
		})
		if !errors.Is(err, errStillBusy) {
			if _, busy := busyLock(err); !busy && time.Since(locked) < lockPatience {
				q.clear()
			}
			return err
		}
		if pause = min(2*pause, lastLockPause); watched {
			pause = firstLockPause
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
	return ErrRetry
}

// tryBusyLock takes a lock or returns errStillBusy. It reports whether it was the one that may wait in PostgreSQL.
func (tx *Tx) tryBusyLock(ctx context.Context, key int64) (watched bool, err error) {
	var patience time.Duration
	if watched = tx.db.locks.watching.CompareAndSwap(false, true); watched {
		defer tx.db.locks.watching.Store(false)
		patience = lockPatience
	}
	taken, err := Value[bool](ctx, tx, SQL("SELECT wait_for_lock(?, ?)", key, patience.Milliseconds()))
	if err == nil && !taken {
		err = errStillBusy
	}
	return watched, err
}
