package migrations_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestRepairsMendWhatTheFirstReleaseStored(t *testing.T) {
	conn, err := pgx.Connect(t.Context(), storetest.EmptyURL(t))
	require.NoError(t, err)
	defer conn.Close(t.Context())
	run := func(script string) {
		_, err := conn.Exec(t.Context(), script)
		require.NoError(t, err)
	}
	column := func(query string) []string {
		rows, _ := conn.Query(t.Context(), query)
		values, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)
		return values
	}
	run("CREATE SCHEMA docket; SET search_path = docket")
	released, err := filepath.Glob("000?_*.sql")
	require.NoError(t, err)
	for _, name := range append(released, "testdata/before_repairs.sql", "0013_repairs.sql") {
		script, err := os.ReadFile(name)
		require.NoError(t, err)
		run(string(script))
	}

	assert.ElementsMatch(t, []string{"zoe", "note"}, column("SELECT sort_key FROM custom_field_value"))
	assert.ElementsMatch(t, []string{
		"live title: guarded, text", "kept comment: guarded, comment", "deleted comment: guarded",
		"purged title: guarded", "purged under a former binding: guarded", "purged with a chosen id: guarded",
		"in Plane: text", "in Plane under a former binding: text", "in a forge: text",
	}, column(`SELECT key || ': ' || concat_ws(', ', CASE WHEN issue_id IS NOT NULL THEN 'guarded' END,
		CASE WHEN to_text = key THEN 'text' END, CASE WHEN comment_id = id('comment') THEN 'comment' END) FROM tracker_event`))
	assert.ElementsMatch(t, []string{"live", `{"fields":{}}`, "in Plane"}, column("SELECT encode(content, 'escape') FROM tracker_snapshot"))
	assert.ElementsMatch(t, []string{`{"to": null, "from": null, "tracker": "DOCKET"}`, `{"tracker":"PLANE","to":"new"}`, "no JSON"},
		column("SELECT encode(payload, 'escape') FROM tracker_dead_letter"))

	assert.Equal(t, []string{"kept"}, column("SELECT facet FROM issue_count"))
	run("DELETE FROM project")
	assert.Empty(t, column("SELECT facet FROM issue_count"))
}
