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
	type log struct {
		Tenant    string
		ProjectID store.ID
	}
	due, err := store.AcrossTenants(ctx, db, func(tx *store.Tx) ([]*log, error) {
		return store.All[log](ctx, tx, store.SQL(`SELECT tenant, project_id FROM project_head h
			WHERE (SELECT created_at FROM change WHERE project_id = h.project_id AND tenant = h.tenant ORDER BY number OFFSET 1 LIMIT 1) < ?`, cutoff))
	})
	for _, l := range due {
		for dropped := pruneBatch; dropped == pruneBatch && err == nil; {
			dropped, err = store.AcrossTenants(ctx, db, func(tx *store.Tx) (int, error) {
				return store.Value[int](ctx, tx, store.SQL(`WITH dropped AS (
						DELETE FROM change WHERE project_id = ?0 AND tenant = ?1 AND number < (
							SELECT max(number) FILTER (WHERE created_at < ?2) FROM (
								SELECT number, created_at FROM change WHERE project_id = ?0 AND tenant = ?1 ORDER BY number LIMIT ?3) AS oldest)
						RETURNING 1)
					SELECT count(*) FROM dropped`, l.ProjectID, l.Tenant, cutoff, pruneBatch+1))
			})
		}
	}
	return err
}
