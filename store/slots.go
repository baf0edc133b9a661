package store

import (
	"cmp"
	"context"
	"time"

	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fair"
	"github.com/docket/docket/store/fault"
)

// slots says whose turn it is to use the pool. Work takes its kind's slot first, if it has a kind, and then a connection's.
type slots struct {
	connections *fair.Scheduler
	// writes are fewer than connections, so that long writes leave some to readers.
	writes    *fair.Scheduler
	tokenless *fair.Scheduler
}

func newSlots(connections int) slots {
	return slots{
		connections: fair.New(connections).GiveWayAt(max(connections/4, 2)),
		writes:      fair.New(max(connections*2/3, 3)),
		tokenless:   fair.New(max(connections/4, 1)),
	}
}

// PartyOf returns whose share an actor's work counts against. With no actor, it is the server's own.
func PartyOf(actor *access.Actor) fair.Party {
	if actor == nil {
		return fair.Party{}
	}
	return fair.Party{Tenant: actor.Tenant, Caller: actor.Subject}
}

// tokenlessWait bounds the wait for a look-up's turn, and with it how many strangers' requests pile up.
const tokenlessWait = 5 * time.Second

// LookUpTokenless runs fn read-only and outside row-level security, for a request that has yet to prove which tenant it
// belongs to. All such look-ups have one small share of the pool, in which the tenants that they name take turns.
func LookUpTokenless[T any](ctx context.Context, db *DB, namedTenant string, fn func(*Tx) (T, error)) (T, error) {
	waiting, cancel := context.WithTimeout(ctx, tokenlessWait)
	defer cancel()
	release, err := db.slots.tokenless.Acquire(waiting, fair.Party{Tenant: namedTenant})
	if err != nil {
		var none T
		return none, cmp.Or[error](translate(ctx.Err()), fault.New(fault.Unavailable, "Too many requests with no token are waiting. Try again."))
	}
	defer release()
	tx := db.Reader(nil)
	tx.party.Caller = "tokenless"
	defer tx.Close(ctx)
	return fn(tx)
}

// Load describes the work that uses the pool or waits for it.
type Load struct {
	Connections, Writes, Tokenless fair.Stat
	// QueuedForLocks counts the writes in the server's own queues for busy locks.
	QueuedForLocks int
}

// Load returns the present load.
func (db *DB) Load() Load {
	return Load{db.slots.connections.Stat(), db.slots.writes.Stat(), db.slots.tokenless.Stat(), db.locks.length()}
}
