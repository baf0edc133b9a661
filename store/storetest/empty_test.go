package storetest

import (
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { Main(m) }

func TestCopiesOfATemplateAreApartAndOwnedByTheLogin(t *testing.T) {
	run := func(url, sql string, into ...any) error {
		conn, err := pgx.Connect(t.Context(), url)
		require.NoError(t, err)
		defer conn.Close(t.Context())
		if into == nil {
			_, err = conn.Exec(t.Context(), sql)
			return err
		}
		return conn.QueryRow(t.Context(), sql).Scan(into...)
	}
	template, err := newTemplate(func(url string) error { return run(url, "CREATE TABLE notes AS SELECT 1") })
	require.NoError(t, err)
	first, second := create(t, template), create(t, template)
	require.NoError(t, run(first, "DROP TABLE notes"))

	var rows int
	var super bool
	require.NoError(t, run(second, "SELECT count(*), current_setting('is_superuser')::bool FROM notes", &rows, &super))
	assert.Equal(t, 1, rows)
	assert.Equal(t, os.Getenv("DOCKET_TEST_LOGIN") == "superuser", super)
	assert.ErrorContains(t, run(EmptyURL(t), "TABLE notes"), "does not exist")
}
