package scenarios

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/rebalance"
)

func TestAProjectThatFailsHoldsUpNoOtherInAnyBackgroundJob(t *testing.T) {
	p := newProject(t)
	projects := []project{p.elsewhere("AAA"), p, p.elsewhere("ZZZ")}
	for _, each := range projects {
		each.do("deleteIssue", vars{"id": each.fill(3, nil)[0]})
		require.NoError(t, each.sql("UPDATE project_head SET rebalance_due = true WHERE project_id = ?", store.ParseID(each.ID)))
	}
	_, err := store.AcrossTenants(t.Context(), p.DB, func(tx *store.Tx) (any, error) {
		tx.Queue(store.SQL("CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''broken''; END'"))
		for _, table := range []string{"stored_issue", "change"} {
			tx.Queue(store.SQL("CREATE TRIGGER refuse BEFORE UPDATE OR DELETE ON " + table +
				" FOR EACH ROW WHEN (OLD.project_id = '" + p.ID + "') EXECUTE FUNCTION refuse()"))
		}
		return nil, nil
	})
	require.NoError(t, err)

	later := time.Now().Add(time.Hour)
	purged, purgeErr := issue.Purge(t.Context(), p.DB, later)
	assert.Equal(t, 2, purged)
	for _, err := range []error{purgeErr, rebalance.Run(t.Context(), p.DB), change.Prune(t.Context(), p.DB, later)} {
		assert.ErrorContains(t, err, "project "+p.ID+` of tenant "acme"`)
	}
	assert.Equal(t, "{WEB}", p.stored("SELECT array_agg(key) FROM project JOIN project_head ON id = project_id WHERE rebalance_due"))
	assert.Equal(t, "2", p.stored("SELECT count(*) FROM change WHERE project_id <> ?", store.ParseID(p.ID)))
}

func TestASweepFindsNewWorkWhileAProjectIsStuck(t *testing.T) {
	p := newProject(t)
	app := p.sibling("APP")
	require.NoError(t, p.sql("UPDATE project_head SET rebalance_due = true WHERE project_id = ?", store.ParseID(p.ID)))

	reached := make(chan struct{})
	require.NoError(t, store.Sweep(t.Context(), p.DB, store.SQL("SELECT tenant, project_id FROM project_head WHERE rebalance_due"),
		func(_ context.Context, tx *store.Tx, id store.ID) (bool, error) {
			if id.String() == p.ID {
				assert.NoError(t, app.sql("UPDATE project_head SET rebalance_due = true WHERE project_id = ?", store.ParseID(app.ID)))
				<-reached
			} else {
				close(reached)
			}
			tx.Queue(store.SQL("UPDATE project_head SET rebalance_due = false WHERE project_id = ?", id))
			return false, nil
		}))
	assert.Equal(t, "0", p.stored("SELECT count(*) FROM project_head WHERE rebalance_due"))
}
