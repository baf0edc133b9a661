package search

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/change"
)

// reindexBatch is how many issues are republished while their projects' writers wait.
const reindexBatch = 250

type stored struct {
	ID     store.ID
	Tenant string
}

func inTenant(tenant string) store.Query { return store.SQL("?::text IN ('', tenant)", tenant) }

// CountIssues returns how many issues Reindex would go through.
func CountIssues(ctx context.Context, db *store.DB, tenant string) (int, error) {
	return store.AcrossTenants(ctx, db, func(tx *store.Tx) (int, error) {
		return store.Value[int](ctx, tx, store.SQL("SELECT count(*) FROM stored_issue WHERE ?", inTenant(tenant)))
	})
}

// Reindex puts the state of every issue and comment of a tenant, or with "" of all, in the outbox.
// It calls queued after each batch, with the number of issues in it.
func Reindex(ctx context.Context, db *store.DB, tenant string, queued func(issues int) error) error {
	// The walk is by id, the one thing about an issue that no concurrent write changes.
	for last := (stored{}); ; {
		batch, err := store.AcrossTenants(ctx, db, func(tx *store.Tx) ([]*stored, error) {
			return store.All[stored](ctx, tx, store.SQL(`SELECT id, tenant FROM stored_issue
				WHERE (id, tenant) > (?::text::uuid, ?::text) AND ? ORDER BY id, tenant LIMIT ?`,
				last.ID.String(), last.Tenant, inTenant(tenant), reindexBatch))
		})
		if err != nil || len(batch) == 0 {
			return err
		}
		byTenant := map[string][]store.ID{}
		for _, i := range batch {
			byTenant[i.Tenant], last = append(byTenant[i.Tenant], i.ID), *i
		}
		for owner, ids := range byTenant {
			if _, err := store.Write(ctx, db, access.System(owner), func(tx *store.Tx) (any, error) { return nil, republish(ctx, tx, ids) }); err != nil {
				return err
			}
		}
		if err := queued(len(batch)); err != nil {
			return err
		}
	}
}

func republish(ctx context.Context, tx *store.Tx, ids []store.ID) error {
	places := store.SQL("SELECT project_id, issue_id FROM (?) AS q",
		store.ForEach(ids, store.SQL("SELECT project_id, id AS issue_id FROM stored_issue WHERE id = owner.id")))
	var locked []store.ID
	tx.QueueProjectLocks(places, &locked)
	issues, err := store.All[change.Change](ctx, tx, places)
	if err != nil {
		return err
	}
	// A transfer may have come between finding a project and locking it.
	if slices.ContainsFunc(issues, func(c *change.Change) bool { return !slices.Contains(locked, c.ProjectID) }) {
		return store.ErrRetry
	}
	change.Republish(tx, store.Map(issues, store.Deref)...)
	return nil
}
