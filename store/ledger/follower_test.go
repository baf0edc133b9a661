package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/ledger"
	"github.com/docket/docket/store/storetest"
)

func write(t *testing.T, db *store.DB, tenant string, fn func(*store.Tx) error) error {
	_, err := store.Write(t.Context(), db, access.System(tenant), func(tx *store.Tx) (struct{}, error) { return struct{}{}, fn(tx) })
	return err
}

func bind(t *testing.T, db *store.DB, tenant, key, projectID string) {
	require.NoError(t, write(t, db, tenant, func(tx *store.Tx) error {
		_, err := ledger.Bind(t.Context(), tx, key, ledger.Binding{Tracker: ledger.Gitea, Project: "acme/ops", ProjectID: projectID})
		return err
	}))
}

func leaseDue(t *testing.T, db *store.DB) []*ledger.Lease {
	leases, err := ledger.LeaseDue(t.Context(), db, time.Hour, 100)
	require.NoError(t, err)
	return leases
}

func TestOnlyThePresentLeaseCanSave(t *testing.T) {
	db := storetest.DB(t)
	hold := func(l *ledger.Lease) error {
		return write(t, db, "acme", func(tx *store.Tx) error { return l.Hold(t.Context(), tx) })
	}
	runOut := func() {
		require.NoError(t, write(t, db, "acme", func(tx *store.Tx) error {
			return tx.Exec(t.Context(), store.SQL("UPDATE tracker_follower SET held_until = now()"))
		}))
	}
	bind(t, db, "acme", "ops", "1")
	first := leaseDue(t, db)[0]
	runOut()
	require.NoError(t, hold(first))
	assert.Empty(t, leaseDue(t, db), "holding renews it")

	runOut()
	second := leaseDue(t, db)[0]
	require.ErrorIs(t, hold(first), ledger.ErrLeaseLost)
	bind(t, db, "acme", "ops", "1")
	require.NoError(t, hold(second))
	bind(t, db, "acme", "ops", "2")
	require.ErrorIs(t, hold(second), ledger.ErrLeaseLost)
}

func TestOneTenantCannotTakeEveryRead(t *testing.T) {
	db := storetest.DB(t)
	for i := range ledger.TenantReads + 2 {
		bind(t, db, "busy", fmt.Sprint("ops-", i), "1")
	}
	busy := leaseDue(t, db)
	require.Len(t, busy, ledger.TenantReads)
	bind(t, db, "quiet", "ops", "1")
	tenants := func() []string { return store.Map(leaseDue(t, db), func(l *ledger.Lease) string { return l.Tenant }) }
	assert.Equal(t, []string{"quiet"}, tenants())

	require.NoError(t, write(t, db, "busy", func(tx *store.Tx) error { busy[0].Release(tx, 0); return nil }))
	assert.Equal(t, []string{"busy"}, tenants())
}
