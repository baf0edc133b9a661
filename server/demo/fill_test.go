package demo_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/docket/docket/server/demo"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func count(t *testing.T, db *store.DB, table string) int {
	t.Helper()
	n, err := store.Read(t.Context(), db, demo.User(), func(tx *store.Tx) (int, error) {
		return store.Value[int](t.Context(), tx, store.SQL("SELECT count(*) FROM "+table))
	})
	require.NoError(t, err)
	return n
}

func addProject(t *testing.T, db *store.DB, tenant string) {
	t.Helper()
	_, err := store.Write(t.Context(), db, access.System(tenant), func(tx *store.Tx) (*project.Project, error) {
		return project.Create(t.Context(), tx, project.CreateInput{SpaceID: store.NewID().String(), Key: "REAL", Name: "Real"})
	})
	require.NoError(t, err)
}

func TestFillsOnce(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	db := storetest.Open(t, url)
	var servers errgroup.Group
	for _, db := range []*store.DB{db, storetest.Open(t, url)} {
		servers.Go(func() error { return demo.Fill(t.Context(), db) })
	}
	require.NoError(t, servers.Wait())
	assert.Equal(t, 42, count(t, db, "issue"))

	// What people do afterwards in the demo survives the next start.
	_, err := store.Write(t.Context(), db, demo.User(), func(tx *store.Tx) ([]*issue.Issue, error) {
		return issue.Delete(t.Context(), tx, store.ByRef{ID: "WEB-9"})
	})
	require.NoError(t, err)
	addProject(t, db, demo.Tenant)
	require.NoError(t, demo.Fill(t.Context(), db))
	assert.Equal(t, 41, count(t, db, "issue"))

	addProject(t, db, "acme")
	require.ErrorIs(t, demo.Fill(t.Context(), db), demo.ErrNotEmpty)
}

func TestRefusesADatabaseInUse(t *testing.T) {
	t.Parallel()
	for _, tenant := range []string{"acme", demo.Tenant} {
		db := storetest.DB(t)
		addProject(t, db, tenant)
		require.ErrorIs(t, demo.Fill(t.Context(), db), demo.ErrNotEmpty)
		assert.Zero(t, count(t, db, "person"))
	}
}

func TestAFailedFillLeavesNothing(t *testing.T) {
	t.Parallel()
	db := storetest.DB(t)
	alter := func(change string) {
		_, err := store.AcrossTenants(t.Context(), db, func(tx *store.Tx) (any, error) {
			return nil, tx.Exec(t.Context(), store.SQL("ALTER TABLE stored_link "+change))
		})
		require.NoError(t, err)
	}
	alter("ADD CONSTRAINT broken CHECK (false)") // Links are written last.
	require.Error(t, demo.Fill(t.Context(), db))
	assert.Zero(t, count(t, db, "project"))

	alter("DROP CONSTRAINT broken")
	require.NoError(t, demo.Fill(t.Context(), db))
	assert.Equal(t, 2, count(t, db, "project"))
}
