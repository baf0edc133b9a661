package connector_test

import (
	"fmt"
	"math"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store/access"
)

func TestTheRunPageAndTheAdminPage(t *testing.T) {
	t.Parallel()
	w := start(t, never)
	assert.JSONEq(t, `{"tracker": null, "integrationKey": null, "enabled": true, "binding": null, "reading": null, "lastError": null,
		"lastErrorAt": null, "webhookUrl": null, "filedCount": 0, "writes": [], "writeCap": 20, "writeCapWindowSeconds": 3600,
		"deadLetters": {"totalCount": 0, "nodes": []}}`, w.status().Raw)
	w.plane()
	for _, key := range []string{"disk", "cpu", "memory"} {
		w.ok(w.file(key, "run of "+key))
	}
	w.ok(w.comment("disk", "note", "run of memory"))
	w.enable(false)
	requests := w.proxy.Count()

	items := func(args string) string {
		return w.Must(`{ workspace(id: "OPS") { trackerItems`+args+` { totalCount nodes { name } } } }`, nil).
			Get("workspace.trackerItems.[totalCount,nodes.#.name]").Raw
	}
	assert.JSONEq(t, `[3, ["OPS-3", "OPS-2", "OPS-1"]]`, items(""))
	assert.JSONEq(t, `[2, ["OPS-3", "OPS-1"]]`, items(`(chain: "run of memory")`))
	assert.JSONEq(t, `[0, []]`, items(`(chain: "no such run")`))
	cursor := w.Must(`{ workspace(id: "ops") { trackerItems(first: 1) { edges { cursor } } } }`, nil).Get("workspace.trackerItems.edges.0.cursor")
	assert.JSONEq(t, `[3, ["OPS-2"]]`, items(`(first: 1, after: `+cursor.Raw+`)`))

	assert.JSONEq(t, fmt.Sprintf(`["PLANE", "tracker:plane", false, ["automation"], 3, "OPS-1", "%s/acme/browse/OPS-1/"]`, w.proxy.URL),
		w.status().Get("[tracker,integrationKey,enabled,binding.labels,filedCount,writes.0.name,writes.0.link]").Raw)
	assert.Equal(t, requests, w.proxy.Count(), "neither read calls the tracker")

	w.ok(w.mutate("unbindTracker", "workspace { id }", vars{"workspaceId": "ops"}))
	assert.JSONEq(t, `[null, null, 3, null]`, w.status().Get("[tracker,reading,filedCount,writes.0.link]").Raw)
}

func TestEachFieldAsksForItsOwnRole(t *testing.T) {
	t.Parallel()
	w := start(t, never)
	w.docket()
	w.filed("disk")
	id := w.Must(`{ workspace(id: "ops") { id } }`, nil).Get("workspace.id").String()
	const page = `query($id: ID!) { workspace(id: $id) { viewerRole trackerItems { totalCount } trackerStatus { filedCount } } }`
	ask := func(tenant string, grants access.Grants, query, ref string) servertest.Answer {
		return w.server.As(t, &access.Actor{Tenant: tenant, Subject: "someone", Workspaces: grants}).Try(query, vars{"id": ref})
	}

	assert.Equal(t, http.StatusUnauthorized, w.server.WithToken(t, "").Try(page, vars{"id": "ops"}).Status)
	for _, ref := range []string{"ops", id} {
		viewer := ask("acme", access.Grants{"ops": access.Viewer}, page, ref)
		assert.JSONEq(t, `["workspace", "trackerStatus"]`, w.refused("FORBIDDEN", viewer).Get("path").Raw)
		assert.JSONEq(t, `{"viewerRole": "VIEWER", "trackerItems": {"totalCount": 1}, "trackerStatus": null}`, viewer.Get("data.workspace").Raw)
		assert.Equal(t, int64(1), ask("acme", access.Grants{"*": access.Operator}, page, ref).Get("data.workspace.trackerStatus.filedCount").Int())
		w.refused("FORBIDDEN", ask("acme", access.Grants{"other": access.Admin}, page, ref))
	}
	assert.Equal(t, int64(422), w.refused("INVALID_INPUT", w.Try(page, vars{"id": "no/key"})).Get("extensions.status").Int())

	all := access.Grants{"*": access.Admin}
	assert.Equal(t, "0", ask("other", all, page, "ops").Get("data.workspace.trackerItems.totalCount").Raw)
	assert.JSONEq(t, `{"data": {"workspace": null}}`, ask("other", all, page, id).Raw)

	const node = `query($id: ID!) { node(id: $id) { ... on Workspace { key } } }`
	assert.Equal(t, "ops", ask("acme", all, node, id).Get("data.node.key").String())
	assert.JSONEq(t, `{"data": {"node": null}}`, ask("acme", nil, node, id).Raw)
	assert.JSONEq(t, `{"data": {"node": null}}`, ask("other", all, node, id).Raw)
}

func TestAWorkspaceWithNoDataHasAnIDThatWorks(t *testing.T) {
	t.Parallel()
	w := start(t, never)
	w.docket()
	const key = "0b9f5c0e-4c52-4f7b-9a55-0d6a1c1f7e10"
	id := w.Must(`query($id: ID!) { workspace(id: $id) { id } }`, vars{"id": key}).Get("workspace.id").String()
	const list = `{ workspaces { key } }`
	assert.JSONEq(t, `["ops"]`, w.Must(list, nil).Get("workspaces.#.key").Raw)
	assert.Equal(t, id, w.ok(w.bind(id, w.site.Project)).Get("workspace.id").String())
	assert.JSONEq(t, `["`+key+`", "ops"]`, w.Must(list, nil).Get("workspaces.#.key").Raw)

	named := w.server.As(t, &access.Actor{Tenant: "acme", Subject: "someone", Workspaces: access.Grants{"new": access.Viewer, "ops": access.Viewer}})
	assert.JSONEq(t, `["new", "ops"]`, named.Must(list, nil).Get("workspaces.#.key").Raw)
}

func TestStatementsDependOnNeitherItemsNorWorkspaces(t *testing.T) {
	t.Parallel()
	w := start(t, never)
	w.docket()
	const fields = `{ trackerItems { totalCount nodes { name link chains } } run: trackerItems(chain: "run-1") { nodes { link } }
		trackerEvents { nodes { id } } trackerStatus { filedCount writes { link count } deadLetters { totalCount nodes { error } } } }`
	// Background jobs share the counter and can only add to it.
	statements := func(query string) int64 {
		least := int64(math.MaxInt64)
		for range 10 {
			before := w.server.DB().Statements()
			w.Must(query, nil)
			least = min(least, w.server.DB().Statements()-before)
		}
		return least
	}
	w.filed("disk")
	w.ok(w.comment("disk", "note", "run-1"))
	listed, aliased := statements(`{ workspaces `+fields+` }`), statements(`{ workspace(id: "ops") `+fields+` }`)

	aliases := ""
	for i := range 6 {
		workspace := fmt.Sprint("team", i)
		w.ok(w.bind(workspace, w.site.Project))
		for j := range 5 {
			w.ok(w.file(fmt.Sprint("key-", j), "run-1", vars{"workspaceId": workspace}))
		}
		aliases += fmt.Sprintf(`%[1]s: workspace(id: "%[1]s") %s `, workspace, fields)
	}
	assert.Equal(t, listed, statements(`{ workspaces `+fields+` }`))
	assert.Equal(t, aliased, statements(`{ `+aliases+` }`))
	t.Log("statements:", listed, aliased)
}
