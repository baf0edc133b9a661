package upgrade

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/importer"
	"github.com/docket/docket/importer/issuecsv"
	"github.com/docket/docket/store"
)

func exportStillImports(t *testing.T, ana *graphtest.Client) {
	load := func(name, tenant, project string) *importer.Report {
		space := store.NewID()
		if present := as(ana, "ana@"+tenant).Do(`query ($key: ID!) { project(id: $key) { space { id } } }`, vars{"key": project}).Get("project.space.id"); present.Exists() {
			require.NoError(t, space.UnmarshalText([]byte(present.Str)))
		}
		file, err := issuecsv.Open(bytes.NewReader(fixture(t, name)), issuecsv.Options{Zone: time.UTC})
		require.NoError(t, err)
		report, err := importer.Import(t.Context(), ana.DB, file, importer.ImportOptions{Tenant: tenant, Space: space, Project: project})
		require.NoError(t, err)
		return report
	}
	const exported = `{ project(id: "WEB") { issues { nodes {
		key title description priority dueDate estimate createdAt type { name } status { name category } assignee { name } reporter { name }
		labels { name } sprint { name } parent { key } comments { nodes { body author { name } } }
	} } } }`
	require.Equal(t, 13, load("export.csv", "initech", "WEB").Issues)
	assert.JSONEq(t, ana.Do(exported).Raw, as(ana, "ana@initech").Do(exported).Raw)
	// An import makes fields in an order of its own.
	values := func(api *graphtest.Client) []string {
		return graphtest.Strings(api.Do(`{ issue(id: "WEB-2") { customFields { field { name type } display } } }`).Get("issue.customFields"))
	}
	assert.ElementsMatch(t, values(ana), values(as(ana, "ana@initech")))

	assert.Zero(t, load("export.csv", "acme", "WEB").Issues, "a project's own export adds nothing")
	ana.Mutate("updateProject", vars{"id": "OLD", "archived": false}, "__typename")
	assert.Equal(t, 3, load("jira.csv", "acme", "OLD").Skipped, "what the release imported is remembered")
}

func writesGoOn(t *testing.T, ana *graphtest.Client) {
	web := ana.Do(`{ project(id: "WEB") { changeCursor sprints { id name } space { labels { id name } } boards { columns { id name } } } }`).Get("project")
	id := func(list, name string) string { return web.Get(list + `.#(name=="` + name + `").id`).Str }

	created := ana.Mutate("createIssue", vars{"projectId": "WEB", "title": "After the upgrade"}, "issue { id key }").Get("issue")
	assert.Equal(t, "WEB-18", created.Get("key").Str)
	change := ana.Do(`query ($after: String!) { project(id: "WEB") { changes(after: $after) { nodes { kind issueId } } } }`, vars{"after": web.Get("changeCursor").Str})
	assert.JSONEq(t, `[{"kind": "ISSUE_CREATED", "issueId": `+created.Get("id").Raw+`}]`, change.Get("project.changes.nodes").Raw)

	moved := ana.Mutate("moveIssue", vars{"id": "WEB-6", "columnId": id("boards.0.columns", "Shipped"), "afterId": "WEB-2"}, "toColumn { issues { totalCount nodes { key } } }")
	assert.Equal(t, []string{"WEB-17", "WEB-2", "WEB-6", "WEB-4", "WEB-5"}, graphtest.Strings(moved.Get("toColumn.issues.nodes.#.key")))
	assert.EqualValues(t, 5, moved.Get("toColumn.issues.totalCount").Int())

	edited := ana.Mutate("updateIssue", vars{"id": "WEB-11", "patch": vars{"description": "New text"}}, "issue { activity { nodes { field from { text } to { text } } } }")
	assert.JSONEq(t, `[["First text", "Second text"], ["Second text", "Second text, with a café"], ["Second text, with a café"],
		["Second text"], ["Second text", "Last text"], ["Last text", "New text"]]`,
		edited.Get(`issue.activity.nodes.#(field=="description")#.[from.text,to.text]`).Raw)

	restored := ana.Mutate("restoreIssue", vars{"id": "WEB-12"}, "issues { key comments { totalCount } links { issue { key } } }")
	assert.JSONEq(t, `[["WEB-12", 1, ["WEB-3"]], ["WEB-13", 0, []]]`, restored.Get("issues.#.[key,comments.totalCount,links.#.issue.key]").Raw)

	ana.Mutate("createComment", vars{"issueId": "WEB-2", "body": "Still fine."}, "__typename")
	ana.Mutate("completeSprint", vars{"id": id("sprints", "Sprint 2")}, "__typename")
	ana.Mutate("deleteLabel", vars{"id": id("space.labels", "mobile"), "replacementId": id("space.labels", "payments")}, "__typename")
	assert.JSONEq(t, `{"issue": {"labels": [{"name": "payments"}]}}`, ana.Do(`{ issue(id: "WEB-3") { labels { name } } }`).Raw)
	ana.Mutate("deleteIssue", vars{"id": "WEB-1"}, "__typename")
	ana.Mutate("purgeIssue", vars{"id": "WEB-1"}, "__typename")
	assert.Equal(t, "null", ana.Do(`{ issue(id: "WEB-2", includeDeleted: true) { key } }`).Get("issue").Raw)

	file := func(key string) string {
		return ana.Mutate("fileTrackerItem", vars{"workspaceId": "ops", "key": key, "chain": "run-3", "title": "Alert"}, "created item { name }").Raw
	}
	assert.JSONEq(t, `{"created": false, "item": {"name": "OPS-2"}}`, file("alert/disk"))
	assert.JSONEq(t, `{"created": true, "item": {"name": "OPS-4"}}`, file("alert/new"))
}
