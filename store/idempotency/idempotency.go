// Package idempotency lets each mutation field of a request commit at most once, however often a caller sends the
// request with the same key. The key is written in the mutation's own transaction, so no crash can part the two.
//
// Its functions do nothing for a context that carries no key.
package idempotency

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

// MaxKeyLength is the length limit of a key, in bytes.
const MaxKeyLength = 255

// Key is a caller's name for one request.
type Key struct {
	Text string
	// Request is a hash of all that the request asks for.
	Request []byte
}

// The states of a field. Steps says when it is in the first two.
const (
	begun   = "begun"
	sent    = "sent"
	applied = "applied"
)

// use is one run of one mutation field.
type use struct {
	Key
	field string
	// reached is the state that this run has committed, if any.
	reached string
}

type useKey struct{}

// With returns a context for running one field of the key's request. field is its name in the response.
func With(ctx context.Context, key Key, field string) context.Context {
	return context.WithValue(ctx, useKey{}, &use{Key: key, field: field})
}

func useOf(ctx context.Context) *use {
	u, _ := ctx.Value(useKey{}).(*use)
	return u
}

// Record makes tx the transaction that applies the mutation, which then fails if the key is spent. It adds no round
// trip. Call it first, or a repeat would be refused for what its first try changed, as a second deletion is.
func Record(ctx context.Context, tx *store.Tx) { useOf(ctx).advance(tx, applied) }

func (u *use) advance(tx *store.Tx, state string) {
	if u == nil {
		return
	}
	tx.Queue(store.SQL("SELECT use_idempotency_key(?, ?, ?, ?, ?)", u.lock(tx), u.field, u.Request, u.reached, state))
	tx.AfterCommit(func() { u.reached = state })
}

// lock has a repeat wait for the outcome of a try that is under way. It returns the key's id.
func (u *use) lock(tx *store.Tx) store.ID {
	id := tx.UserID().Derive("idempotency key " + u.Text)
	tx.QueueLock(id.String())
	return id
}

// Explain turns the database's refusal of a key into a fault. Any other error passes through.
func Explain(ctx context.Context, err error) error {
	pg, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok:
		return err
	case pg.Code == "DK001":
		return fault.New(fault.InvalidInput, "This idempotency key has been used for another request. Give each request a key of its own.")
	case pg.Code == "DK002":
		return fault.New(fault.AlreadyApplied, "An earlier request with this idempotency key has applied this mutation. Query for its result.")
	case pg.Code == "DK003":
		store.MarkMaybeApplied(ctx)
		return fault.New(fault.AlreadyApplied, "An earlier request with this idempotency key has sent this update to the tracker, "+
			"and its outcome is not known. To send it again, use a new key.")
	default:
		return err
	}
}

// Prune deletes the keys that have expired.
func Prune(ctx context.Context, db *store.DB) error {
	const batch = 5000
	for {
		deleted, err := store.AcrossTenants(ctx, db, func(tx *store.Tx) (int, error) {
			return store.Value[int](ctx, tx, store.SQL(`WITH deleted AS (DELETE FROM idempotency_key WHERE ctid = ANY(ARRAY(
					SELECT ctid FROM idempotency_key WHERE expires_at <= now() LIMIT ? FOR UPDATE SKIP LOCKED)) RETURNING 1)
				SELECT count(*) FROM deleted`, batch))
		})
		if deleted < batch {
			return err
		}
	}
}
