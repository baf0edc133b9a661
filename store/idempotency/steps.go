package idempotency

import (
	"context"
	"time"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// settleTimeout bounds the write of an outcome, which a caller that hangs up must not prevent.
const settleTimeout = 10 * time.Second

// Steps runs a mutation that takes several transactions, with calls to another service between them. A repeat is
// refused before it calls anything. The mutation calls Record in the transaction that decides it, if it has one.
//
// A repeat runs again where the first try was cut short, unless that had called Reserve.
func Steps(ctx context.Context, db *store.DB, actor *access.Actor, mutation func() error) error {
	u := useOf(ctx)
	if u == nil {
		return mutation()
	}
	write := func(ctx context.Context, queue func(*store.Tx)) error {
		_, err := store.Write(ctx, db, actor, func(tx *store.Tx) (any, error) { queue(tx); return nil, nil })
		return err
	}
	if err := write(ctx, func(tx *store.Tx) { u.advance(tx, begun) }); err != nil {
		return err
	}
	err := mutation()

	settling, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTimeout)
	defer cancel()
	switch {
	case u.reached == applied:
	case err == nil:
		if err = write(settling, func(tx *store.Tx) { u.advance(tx, applied) }); err != nil && u.reached == sent {
			return nil // The reservation keeps a repeat out just as well.
		}
	case !store.MaybeApplied(ctx):
		// Where this fails the key stays as it is, which is safe.
		_ = write(store.TrackOutcome(settling), u.forget)
	}
	return err
}

// Reserve spends the key ahead of a call that must not be made twice. Steps frees it if the call is refused.
func Reserve(ctx context.Context, tx *store.Tx) { useOf(ctx).advance(tx, sent) }

func (u *use) forget(tx *store.Tx) {
	tx.Queue(store.SQL("DELETE FROM idempotency_key WHERE id = ? AND field = ? AND state = ?", u.lock(tx), u.field, u.reached))
}
