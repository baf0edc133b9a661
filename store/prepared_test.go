package store_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/storetest"
)

func TestEndlessShapesStayBoundedAndLeaveHotStatementsPrepared(t *testing.T) {
	t.Parallel()
	ctx, tx := t.Context(), storetest.DB(t).Reader(nil)
	defer tx.Close(ctx)
	preparedAt := func() time.Time {
		at, err := store.Value[time.Time](ctx, tx, store.SQL("SELECT prepare_time FROM pg_prepared_statements WHERE statement = current_query()"))
		require.NoError(t, err)
		require.NotZero(t, at)
		return at
	}
	preparedAt()
	first := preparedAt()

	for n := range 600 {
		size := []int{1_000, 40_000, 10}[n%3]
		q := store.SQL(fmt.Sprintf("SELECT %d -- %s", n, strings.Repeat("x", size)))
		require.NoError(t, tx.Exec(ctx, q))
		if size > 1_000 {
			require.NoError(t, tx.Exec(ctx, q))
		}
	}
	bytes, err := store.Value[int](ctx, tx, store.SQL("SELECT sum(length(statement)) FROM pg_prepared_statements"))
	require.NoError(t, err)
	assert.Less(t, bytes, 20<<10)
	assert.Equal(t, first, preparedAt())
}

func TestAStatementThatAMigrationOutdatesFailsOnlyOnce(t *testing.T) {
	t.Parallel()
	db := storetest.DB(t)
	run := func(text string) error {
		_, err := store.AcrossTenants(t.Context(), db, func(tx *store.Tx) (any, error) { return nil, tx.Exec(t.Context(), store.SQL(text)) })
		return err
	}
	require.NoError(t, run("SELECT * FROM person"))
	require.NoError(t, run("ALTER TABLE person ADD age integer"))
	require.ErrorContains(t, run("SELECT * FROM person"), "Try again")
	assert.NoError(t, run("SELECT * FROM person"))
}
