package store_test

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestALargeWriteOutlastsTheTimeLimitsWhichThenReturn(t *testing.T) {
	t.Parallel()
	db, err := store.Open(t.Context(), storetest.URL(t), func(config *pgxpool.Config) {
		config.ConnConfig.RuntimeParams["statement_timeout"] = "1min"
	})
	require.NoError(t, err)
	defer db.Close()
	statementTimeout := store.SQL("SELECT current_setting('statement_timeout')")

	ctx, cancel := store.WithTimeLimit(t.Context(), 500*time.Millisecond)
	defer cancel()
	lifted, err := store.Write(ctx, db, access.System("acme"), func(tx *store.Tx) (string, error) {
		tx.LiftTimeLimits(ctx)
		defer tx.Queue(store.SQL("SELECT pg_sleep(0.6)")) // It goes with the commit.
		return store.Value[string](ctx, tx, statementTimeout)
	})
	require.NoError(t, err)
	require.NoError(t, ctx.Err(), "the payload has time")
	assert.Equal(t, "0", lifted)

	usual, err := store.Read(t.Context(), db, nil, func(tx *store.Tx) (string, error) { return store.Value[string](t.Context(), tx, statementTimeout) })
	require.NoError(t, err)
	assert.Equal(t, "1min", usual)
	<-ctx.Done()
	assert.ErrorIs(t, context.Cause(ctx), store.ErrTimedOut)
}
