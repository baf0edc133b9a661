package storetest

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// Hold keeps a write open, with the locks that lock takes, until release is called or the test ends.
func Hold(t testing.TB, db *store.DB, actor *access.Actor, lock func(context.Context, *store.Tx) error) (release func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	locked := make(chan error, 2)
	var holder sync.WaitGroup
	holder.Go(func() {
		_, err := store.Write(t.Context(), db, actor, func(tx *store.Tx) (any, error) {
			err := lock(ctx, tx)
			if err == nil {
				locked <- nil
				<-ctx.Done()
			}
			return nil, err
		})
		locked <- err
	})
	release = func() { cancel(); holder.Wait() }
	t.Cleanup(release)
	require.NoError(t, <-locked)
	return release
}

// Stall has every statement that uses a table wait, as a slow one would, until release is called or the test ends.
func Stall(t testing.TB, db *store.DB, table string) (release func()) {
	t.Helper()
	return Hold(t, db, nil, func(ctx context.Context, tx *store.Tx) error { return tx.Exec(ctx, store.SQL("LOCK "+table)) })
}
