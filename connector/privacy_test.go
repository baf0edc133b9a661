package connector_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// as returns the world as a viewer of "ops" with these grants on spaces sees it.
func (w *world) as(spaces access.Grants) *world {
	other := *w
	other.Client = w.server.As(w.t, &access.Actor{Tenant: "acme", Subject: "run", Spaces: spaces, Workspaces: access.Grants{"ops": access.Viewer}})
	return &other
}

// ledgerText returns all that the ledger's tables store of items.
func (w *world) ledgerText() string {
	rows, err := store.Read(w.t.Context(), w.server.DB(), access.System("acme"), func(tx *store.Tx) ([]string, error) {
		return store.Values[string](w.t.Context(), tx, store.SQL(`SELECT event::text FROM tracker_event AS event
			UNION ALL SELECT encode(content, 'escape') FROM tracker_snapshot
			UNION ALL SELECT encode(echo, 'escape') FROM tracker_write WHERE echo IS NOT NULL
			UNION ALL SELECT encode(payload, 'escape') FROM tracker_dead_letter WHERE payload IS NOT NULL`))
	})
	require.NoError(w.t, err)
	return fmt.Sprint(rows)
}

func TestEventsShowOnlyTextThatTheReaderMayStillRead(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	w.docket()
	space := w.Must(`query($id: ID!) { project(id: $id) { space { id } } }`, vars{"id": w.site.Project}).Get("project.space.id").Str
	outsider, neighbour := w.as(nil), w.as(access.Grants{store.NewID().String(): access.Admin})
	insider := w.as(access.Grants{space: access.Viewer})
	do := func(field, id string) { w.ok(w.mutate(field, "__typename", vars{"id": id})) }
	comment := func(issue, body string) string {
		return w.ok(w.mutate("createComment", "comment { id }", vars{"issueId": issue, "body": body})).Get("comment.id").Str
	}

	filed, private := w.filed("disk"), w.site.Create(t, "Secret plan")
	w.read(false)
	w.site.Retitle(t, private, "Secret merger")
	remark := comment(private, "Secret remark")
	w.read(false)
	reply := comment(filed, "Secret reply")
	w.read(false)
	assert.Equal(t, []string{"ITEM_CREATED | Secret plan", "ITEM_CHANGED | title | Secret plan | Secret merger",
		"ITEM_COMMENTED | Secret remark", "ITEM_COMMENTED | disk | Secret reply"}, insider.events("ops"))
	for _, reader := range []*world{outsider, neighbour} {
		assert.Equal(t, []string{"ITEM_CREATED", "ITEM_CHANGED | title", "ITEM_COMMENTED", "ITEM_COMMENTED | disk | Secret reply"}, reader.events("ops"))
	}

	// The rest must not depend on the follower.
	w.ok(w.update("disk", vars{"title": "Secret echo"}))
	w.enable(false)
	do("deleteComment", remark)
	w.ok(w.mutate("updateComment", "__typename", vars{"id": reply, "body": "Secret, reworded"}))
	shown := insider.events("ops")
	assert.Equal(t, []string{"ITEM_COMMENTED", "ITEM_COMMENTED | disk | Secret, reworded"}, shown[2:])

	bare := []string{"ITEM_CREATED", "ITEM_CHANGED | title", "ITEM_COMMENTED", "ITEM_COMMENTED | disk"}
	w.ok(w.mutate("createProject", "__typename", vars{"spaceId": space, "key": "AWAY", "name": "Away"}))
	w.ok(w.mutate("transferIssue", "__typename", vars{"id": filed, "projectId": "AWAY"}))
	assert.Equal(t, bare, outsider.events("ops"), "what has left the project needs a grant")
	assert.Equal(t, shown, insider.events("ops"))

	for _, step := range []struct {
		mutation string
		want     []string
	}{{"deleteIssue", bare}, {"restoreIssue", shown}, {"deleteIssue", bare}, {"purgeIssue", bare}} {
		require.Contains(t, w.ledgerText(), "Secret")
		do(step.mutation, private)
		do(step.mutation, filed)
		assert.Equal(t, step.want, w.events("ops"), step.mutation)
	}
	assert.NotContains(t, w.ledgerText(), "Secret")

	w.enable(true)
	w.read(false)
	assert.ElementsMatch(t, append(bare, "ITEM_REMOVED", "ITEM_REMOVED | disk"), outsider.events("ops"))
}

func TestAnEmptyPageOfEventsEndsWhereItBegan(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	w.docket()
	var cursor any
	poll := func() string {
		page := w.Must(`query($after: String) { workspace(id: "ops") { trackerEvents(after: $after) { nodes { to } pageInfo { endCursor } } } }`,
			vars{"after": cursor}).Get("workspace.trackerEvents")
		cursor = page.Get("pageInfo.endCursor").Value()
		return page.Get("nodes.#.to").Raw
	}
	for _, title := range []string{"One", "Two"} {
		assert.Equal(t, "[]", poll())
		w.site.Create(t, title)
		w.read(false)
		assert.Equal(t, `["`+title+`"]`, poll())
		assert.Equal(t, "[]", poll())
	}
}
