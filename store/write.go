package store

import (
	"context"
	"errors"
	"time"

	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fair"
)

// ErrRetry makes Write start over, for an operation that finds it has locked the wrong project.
var ErrRetry = errors.New("start the transaction again")

// Write runs fn under the actor's row-level security, and commits unless it fails. It rolls back and runs fn again
// after waiting for a busy lock, so until fn has all its locks it must change nothing outside the transaction.
func Write[T any](ctx context.Context, db *DB, actor *access.Actor, fn func(*Tx) (T, error)) (result T, err error) {
	w := writer{db: db, actor: actor, patience: lockPatience}
	err = w.run(ctx, func(tx *Tx) (err error) { result, err = fn(tx); return err })
	return unlessFailed(result, err)
}

// AcrossTenants runs fn outside row-level security, and commits unless it fails. It is for background
// jobs that look for work; they do the work itself with Write and access.System where they can.
func AcrossTenants[T any](ctx context.Context, db *DB, fn func(*Tx) (T, error)) (result T, err error) {
	err = db.newTx(nil).commit(ctx, func(tx *Tx) (err error) { result, err = fn(tx); return err })
	return unlessFailed(result, err)
}

func unlessFailed[T any](result T, err error) (T, error) {
	if err != nil {
		var none T
		return none, err
	}
	return result, nil
}

// writer makes the attempts of one Write.
type writer struct {
	db       *DB
	actor    *access.Actor
	patience time.Duration
}

func (w *writer) run(ctx context.Context, fn func(*Tx) error) error {
	party := PartyOf(w.actor)
	err := w.attempt(ctx, party, fn)
	for {
		switch key, busy := busyLock(err); {
		case busy:
			// Or a write that needs several locks might never get them all, where each has a queue.
			w.patience = min(2*w.patience, maxLockPatience)
			err = w.attemptAfter(ctx, key, fn)
		case errors.Is(err, ErrRetry):
			err = w.attempt(ctx, party, fn)
		default:
			return err
		}
	}
}

func (w *writer) attempt(ctx context.Context, party fair.Party, fn func(*Tx) error) error {
	release, err := w.db.slots.writes.Acquire(ctx, party)
	if err != nil {
		return translate(err)
	}
	defer release()
	tx := w.db.newTx(w.actor)
	tx.party, tx.lockPatience = party, w.patience
	return tx.commit(ctx, fn)
}

// commit runs fn, commits unless it fails, and closes the transaction.
func (tx *Tx) commit(ctx context.Context, fn func(*Tx) error) error {
	defer tx.Close(ctx)
	if err := fn(tx); err != nil {
		if _, busy := busyLock(tx.err); busy {
			return tx.err // Whatever fn made of it.
		}
		return err
	}
	tx.publishVersions()
	if tx.begun {
		tx.batch.Queue("COMMIT")
	}
	sent := tx.roundTrips
	if err := tx.Flush(ctx); err != nil {
		if tx.roundTrips > sent && !rolledBack(err) {
			MarkMaybeApplied(ctx)
		}
		return err
	}
	for _, fn := range tx.afterCommit {
		fn()
	}
	return nil
}
