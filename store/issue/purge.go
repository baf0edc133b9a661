package issue

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

// PurgeOne removes a deleted issue and its descendants for good, ahead of their time. It needs ADMIN.
func PurgeOne(ctx context.Context, tx *store.Tx, in store.ByRef) (store.ID, error) {
	locked, err := locking{trash: true}.lock(ctx, tx, Ref{"id", in.ID})
	if err != nil {
		return store.ID{}, err
	}
	i := locked[0]
	if err := tx.Require(i.SpaceID, access.Admin); err != nil {
		return store.ID{}, err
	}
	if i.DeletedAt == nil {
		return store.ID{}, fault.Invalid("id", "%s is not in the trash. Delete it first.", i.Key)
	}
	tx.Queue(store.SQL("DELETE FROM stored_issue WHERE id = ANY(?)", descendants(i.ID)))
	return i.ID, nil
}

// Purge removes for good what was deleted before the cutoff, with all that hangs on it, and returns how many deletions that was.
// The issues' numbers are never given again.
func Purge(ctx context.Context, db *store.DB, cutoff time.Time) (int, error) {
	// Descendants were deleted with their root or before it, and go with it.
	expired := store.SQL("deleted_at < ? AND deleted_with = id", cutoff)
	var purged atomic.Int64
	err := store.Sweep(ctx, db, store.SQL("SELECT DISTINCT tenant, project_id FROM stored_issue WHERE ?", expired),
		func(ctx context.Context, tx *store.Tx, project store.ID) (bool, error) {
			tx.QueueProjectLocks(store.SQL("SELECT ?::uuid", project), new([]store.ID))
			gone, err := store.Values[store.ID](ctx, tx, store.SQL(`DELETE FROM stored_issue
				WHERE id = ANY (ARRAY(SELECT id FROM stored_issue WHERE project_id = ? AND ? LIMIT 100)) RETURNING id`, project, expired))
			tx.AfterCommit(func() { purged.Add(int64(len(gone))) })
			return len(gone) > 0, err
		})
	return int(purged.Load()), err
}
