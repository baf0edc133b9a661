package store

import (
	"context"
	"fmt"
)

// BatchRows is how many rows Batches holds at once. Each statement that changes issues leaves a version of their
// project's counts that the next has to step over, so many small batches would take quadratic time.
const BatchRows = 2000

// Batches calls fn with the rows of a query, a batch at a time, and sends what fn has queued before it reads on.
// The rows are as of the call, whatever fn changes, and memory does not grow with their number. More than one
// batch frees the transaction from its time limits.
func Batches[T any](ctx context.Context, tx *Tx, q Query, fn func([]*T) error) error {
	if err := tx.Exec(ctx, SQL("DECLARE batches NO SCROLL CURSOR FOR ?", q)); err != nil {
		return err
	}
	// A prepared statement keeps the columns that it first had, so each kind of row needs a text of its own.
	fetch := SQL(fmt.Sprintf("FETCH %d FROM batches -- %T", BatchRows, new(T)))
	for first, more := true, true; more; first = false {
		err := tx.Part(ctx, func() error {
			rows, err := All[T](ctx, tx, fetch)
			if more = len(rows) == BatchRows; first && more {
				tx.LiftTimeLimits(ctx)
			}
			if err == nil && len(rows) > 0 {
				err = fn(rows)
			}
			if !more {
				tx.Queue(SQL("CLOSE batches"))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// InBatches is Batches for items that are in memory already. What fn queues for the last batch stays queued.
func InBatches[T any](ctx context.Context, tx *Tx, items []T, fn func([]T)) error {
	if len(items) > BatchRows {
		tx.LiftTimeLimits(ctx)
	}
	for ; len(items) > BatchRows; items = items[BatchRows:] {
		fn(items[:BatchRows])
		if err := tx.Flush(ctx); err != nil {
			return err
		}
	}
	fn(items)
	return nil
}
