package change

import (
	"context"
	"time"

	"github.com/docket/docket/store"
)

// Retention is how long the log keeps a change.
const Retention = 7 * 24 * time.Hour

// pruneBatch bounds what one transaction takes from one project.
const pruneBatch = 5000

// Prune drops the changes from before cutoff, in every tenant. It keeps each project's last such change, which
// vouches for the cursor after it: a quiet project's cursor never expires. Writers do not wait for it.
func Prune(ctx context.Context, db *store.DB, cutoff time.Time) error {
	find := store.SQL(`SELECT tenant, project_id FROM project_head h
		WHERE (SELECT created_at FROM change WHERE project_id = h.project_id AND tenant = h.tenant ORDER BY number OFFSET 1 LIMIT 1) < ?`, cutoff)
	return store.Sweep(ctx, db, find, func(ctx context.Context, tx *store.Tx, project store.ID) (bool, error) {
		dropped, err := store.Value[int](ctx, tx, store.SQL(`WITH kept (number) AS (
				SELECT max(number) FILTER (WHERE created_at < ?1) FROM (
					SELECT number, created_at FROM change WHERE project_id = ?0 ORDER BY number LIMIT ?2) AS oldest),
			parts AS (DELETE FROM change_part WHERE project_id = ?0 AND number < (TABLE kept)),
			dropped AS (DELETE FROM change WHERE project_id = ?0 AND number < (TABLE kept) RETURNING 1)
			SELECT count(*) FROM dropped`, project, cutoff, pruneBatch+1))
		return dropped == pruneBatch, err
	})
}
