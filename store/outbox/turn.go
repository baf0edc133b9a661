package outbox

import (
	"context"
	"sync"
	"time"

	"github.com/docket/docket/store"
)

// turnTTL is how long a relay that has died or frozen holds up the others. One that loses its turn
// in the middle of a round causes repeats, and no loss.
const turnTTL = 3 * time.Second

// A turn is the lease of one round.
type turn struct {
	db     *store.DB
	holder store.ID
}

// take reports whether messages are due, and whether the turn is now this relay's. With none due it writes nothing.
func (t turn) take(ctx context.Context, tx *store.Tx) (due, taken bool, err error) {
	rows, err := store.Values[bool](ctx, tx, store.SQL(`
		WITH due AS (SELECT FROM outbox WHERE due_at <= now() ORDER BY due_at LIMIT 1),
		taken AS (
			INSERT INTO outbox_turn AS turn (holder, held_until) SELECT ?::uuid, now() + ?::interval FROM due
			ON CONFLICT (one_row) DO UPDATE SET holder = excluded.holder, held_until = excluded.held_until
			WHERE turn.held_until <= now() RETURNING true)
		SELECT EXISTS (TABLE taken) FROM due`, t.holder, turnTTL))
	return len(rows) > 0, store.First(rows), err
}

func (t turn) holdFor(d time.Duration) store.Query {
	return store.SQL("UPDATE outbox_turn SET held_until = now() + ?::interval WHERE one_row AND holder = ?", d, t.holder)
}

// keep renews the turn until stop is called.
func (t turn) keep(ctx context.Context) (stop func()) {
	stopped := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(turnTTL / 3):
				_ = t.run(ctx, t.holdFor(turnTTL)) // The next renewal may succeed.
			}
		}
	})
	return func() { close(stopped); renewing.Wait() }
}

// end commits the round's statements and gives the turn up, even during a shutdown.
func (t turn) end(ctx context.Context, statements ...store.Query) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*turnTTL)
	defer cancel()
	return t.run(ctx, append(statements, t.holdFor(0))...)
}

func (t turn) run(ctx context.Context, statements ...store.Query) error {
	_, err := store.AcrossTenants(ctx, t.db, func(tx *store.Tx) (struct{}, error) {
		for _, statement := range statements {
			tx.Queue(statement)
		}
		return struct{}{}, nil
	})
	return err
}
