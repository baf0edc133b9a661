package upgrade

import (
	"encoding/base64"
	"fmt"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/server/backup"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/storetest"
)

// accented is written as the release wrote it, which took the two normal forms of a name for two names.
const accented = `SET search_path = docket;
	UPDATE stored_issue SET title = 'Ébène', title_key = 'ébène' WHERE (key, tenant) = ('WEB-1', 'acme');
	UPDATE issue_text SET description = 'Lámpara', folded = 'ébèneXlámpara' WHERE issue_id = (SELECT id FROM stored_issue WHERE title = 'Ébène');
	INSERT INTO stored_comment (id, tenant, issue_id, created_at, body)
		SELECT gen_random_uuid(), tenant, id, now(), 'Señal nº ' || n FROM stored_issue, generate_series(1, 150) AS n WHERE title = 'Ébène';
	UPDATE person SET name = 'Álvaro', name_key = 'álvaro' WHERE (subject, tenant) = ('cleo', 'acme');
	UPDATE label SET name = CASE name WHEN 'mobile' THEN U&'Caf\00e9' ELSE U&'Cafe\0301' END WHERE name IN ('mobile', 'payments') AND tenant = 'acme';
	UPDATE custom_field_definition SET options = jsonb_set(jsonb_set(options, '{0,name}', '"Caf\u00e9"'), '{1,name}', '"Cafe\u0301"') WHERE name = 'Severity'`

func TestTheUpgradeComputesTheKeysOfText(t *testing.T) {
	t.Parallel()
	database := backup.Database{URL: storetest.EmptyURL(t), Bin: os.Getenv("DOCKET_POSTGRES_BIN")}
	loadPlainly(t, database)
	conn, err := pgx.Connect(t.Context(), database.URL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), accented)
	require.NoError(t, err)
	db := storetest.Open(t, database.URL)
	ana := as(graphtest.On(t, db), "ana@acme")

	assert.JSONEq(t, `[["WEB-1"], ["WEB-1"], ["Álvaro"], "Álvaro"]`, ana.Do(`{
		text: searchIssues(query: "lampara ebene") { nodes { key } } comment: searchIssues(query: "senal 150") { nodes { key } }
		found: users(search: "alva") { nodes { name } } users { nodes { name } }
	}`).Get("[text.nodes.#.key,comment.nodes.#.key,found.nodes.#.name,users.nodes.0.name]").Raw)

	t.Run("an old cursor keeps to its issue", func(t *testing.T) {
		ana := as(graphtest.On(t, db), "ana@acme")
		after := func(cursor any) []string {
			return graphtest.Strings(ana.Do(`query ($after: String) { project(id: "WEB") { issues(orderBy: {field: TITLE}, after: $after) { nodes { key } } } }`,
				vars{"after": cursor}).Get("project.issues.nodes.#.key"))
		}
		old := fmt.Appendf(nil, `["TITLE ASC",0,"ébène",%s]`, ana.Do(`{ issue(id: "WEB-1") { id } }`).Get("issue.id").Raw)
		all, rest := after(nil), after(base64.RawURLEncoding.EncodeToString(old))
		require.NotEmpty(t, rest)
		assert.Equal(t, append([]string{"WEB-1"}, rest...), all[len(all)-len(rest)-1:])
	})

	t.Run("names that have become equal can be edited", func(t *testing.T) {
		ana := as(graphtest.On(t, db), "ana@acme")
		space := ana.Do(`{ project(id: "WEB") { space { id labels { id name } customFields { id name options { id name } } } } }`).Get("project.space")
		labels := graphtest.ByName(space.Get("labels"))
		for _, name := range []string{"Caf\u00e9", "Cafe\u0301"} {
			ana.Mutate("updateLabel", vars{"id": labels[name], "name": name, "color": "red"}, "__typename")
		}
		ana.Refused(fault.AlreadyExists, "createLabel", vars{"spaceId": space.Get("id").Str, "name": "CAFÉ"})
		ana.Mutate("updateLabel", vars{"id": labels["Cafe\u0301"], "name": "Tea"}, "__typename")

		severity := space.Get(`customFields.#(name=="Severity")`)
		adding := func(name string) vars {
			return vars{"id": severity.Get("id").Str, "options": append(severity.Get("options").Value().([]any), vars{"name": name})}
		}
		ana.Refused(fault.InvalidInput, "updateCustomField", adding("CAFÉ"))
		ana.Mutate("updateCustomField", adding("Tea"), "__typename")
	})
}
