package storetest

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
)

var migrated = sync.OnceValues(func() (string, error) {
	return newTemplate(func(url string) error {
		db, err := store.Open(context.Background(), url)
		if err == nil {
			db.Close()
		}
		return err
	})
})

// URL returns the address of a new migrated database, which is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	template, err := migrated()
	require.NoError(t, err)
	return create(t, template)
}

// DB opens a new migrated database.
func DB(t testing.TB) *store.DB {
	t.Helper()
	return Open(t, URL(t))
}

// Open opens a database until the test ends. Two on one address behave as two servers.
func Open(t testing.TB, url string) *store.DB {
	t.Helper()
	db, err := store.Open(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	return db
}
