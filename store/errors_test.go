package store_test

import (
	"bytes"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/storetest"
)

func TestADatabaseErrorIsLoggedAndSaysWhetherItMayHaveCommitted(t *testing.T) {
	db := storetest.DB(t)
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	for state, statement := range map[string]string{
		"40P01": "DO $$ BEGIN RAISE deadlock_detected; END $$",
		"57P01": "SELECT pg_terminate_backend(pg_backend_pid())",
	} {
		ctx := store.TrackOutcome(t.Context())
		_, err := store.Write(ctx, db, access.System("acme"), func(tx *store.Tx) (any, error) {
			tx.Queue(store.SQL("RESET role"))
			tx.Queue(store.SQL(statement))
			return nil, nil
		})
		assert.Equal(t, fault.Unavailable, fault.CodeOf(err))
		assert.Contains(t, log.String(), state)
		assert.Equal(t, state == "57P01", store.MaybeApplied(ctx))
	}
}
