package scenarios

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/storetest"
)

const tenantTables = `SELECT relname::text FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attname = 'tenant'
	WHERE relnamespace = 'docket'::regnamespace AND relkind IN ('r', 'v')`

func valuesAs(t *testing.T, db *store.DB, actor *access.Actor, query string) []string {
	values, err := store.Read(t.Context(), db, actor, func(tx *store.Tx) ([]string, error) {
		return store.Values[string](t.Context(), tx, store.SQL(query))
	})
	require.NoError(t, err)
	return values
}

func TestEveryTableHasAPolicyOrIsClosedToRequests(t *testing.T) {
	p := newProject(t)
	assert.Empty(t, valuesAs(t, p.DB, p.Actor, `SELECT relname::text FROM pg_class c
		WHERE relnamespace = 'docket'::regnamespace AND CASE relkind
			WHEN 'v' THEN NOT coalesce('security_invoker=true' = ANY (reloptions), false)
			WHEN 'r' THEN (relname IN (`+tenantTables+`) OR has_table_privilege(oid, 'INSERT, UPDATE, DELETE'))
				AND NOT (relrowsecurity AND EXISTS (SELECT FROM pg_policy WHERE polrelid = c.oid AND polname = 'own_tenant'))
		END`))
}

func TestAStatementWithNoConditionSeesNothingOfAnotherTenant(t *testing.T) {
	p := newProject(t)
	spaceAttempts(p)
	workspaceAttempts(p)
	const count = `SELECT name FROM (` + tenantTables + ` OFFSET 0) AS tables (name)
		WHERE query_to_xml('SELECT 1 AS one FROM ' || name, true, false, '')::text LIKE '%<one>%'`
	assert.Greater(t, len(valuesAs(t, p.DB, p.Actor, count)), 25)
	assert.Empty(t, valuesAs(t, p.DB, access.System("other"), count))
	assert.Empty(t, valuesAs(t, p.DB, access.System("other"), "SELECT issues_with_text('{%}', ARRAY['"+p.ID+"'::uuid], 9)::text"))
	assert.Empty(t, valuesAs(t, p.DB, &access.Actor{Tenant: "acme"}, "SELECT key FROM stored_issue UNION ALL SELECT body FROM comment"))
	assert.ErrorContains(t, p.sql("INSERT INTO cache_version VALUES ('other', gen_random_uuid(), 1)"), "row-level security")
}

func TestTheStoreRefusesToOpenWithoutRowLevelSecurity(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "ALTER TABLE docket.label DISABLE ROW LEVEL SECURITY")
	require.NoError(t, err)
	_, err = store.Open(t.Context(), url)
	assert.ErrorContains(t, err, "row-level security would not bind")
}
