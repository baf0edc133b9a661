package change_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/server/spectest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/outbox"
	"github.com/docket/docket/store/search"
)

// audience reads the outbox, and holds every message to docs/asyncapi.yaml.
type audience struct {
	*graphtest.Project

	spec *spectest.Document
	// heard holds each "type key" that has been published.
	heard map[string]bool
}

// expect requires exactly these routing keys since the last call, and returns the messages as a JSON list.
func (a *audience) expect(keys ...string) gjson.Result {
	a.T.Helper()
	var got, bodies []string
	relay := outbox.Relay{DB: a.DB, Publish: func(_ context.Context, messages []*outbox.Message) ([]error, error) {
		for _, m := range messages {
			a.spec.Require(a.T, "/components/messages/"+m.Type+"/payload", m.JSON())
			a.heard[m.Type+" "+string(m.Key)] = true
			got, bodies = append(got, string(m.Key)), append(bodies, string(m.JSON()))
		}
		return make([]error, len(messages)), nil
	}}
	_, err := relay.Round(a.T.Context())
	require.NoError(a.T, err)
	require.Equal(a.T, keys, got)
	return gjson.Parse("[" + strings.Join(bodies, ",") + "]")
}

func (a *audience) do(mutation string, input graphtest.Vars) {
	a.T.Helper()
	a.Mutate(mutation, input, "__typename")
}

func (a *audience) holds(messages gjson.Result, path, want string) {
	a.T.Helper()
	assert.JSONEq(a.T, want, messages.Get(path).Raw)
}

func TestEachChangeIsOneEventAsTheAsyncAPIDocumentSays(t *testing.T) {
	p := graphtest.New(t).NewProject("WEB")
	p.NewProjectIn(p.Space, "APP")
	require.NoError(t, outbox.KeepOpen(t.Context(), p.DB))
	a := &audience{p, spectest.Load(t, "asyncapi.yaml"), map[string]bool{}}

	a.editIssues()
	a.comment()
	a.cascade()
	a.rollBack()
	a.reindex()
	a.administer()

	var indexed []outbox.Key
	spec := gjson.ParseBytes(a.spec.JSON)
	for name, message := range spec.Get("components.messages").Map() {
		for _, key := range graphtest.Strings(message.Get("x-routing-keys")) {
			if !strings.HasPrefix(key, "tracker.") { // The connector's tests publish those.
				assert.True(t, a.heard[name+" "+key], "%s is never published under %s", name, key)
			}
			delete(a.heard, name+" "+key)
			if spec.Get("channels.searchIndex.messages." + name).Exists() {
				indexed = append(indexed, outbox.Key(key))
			}
		}
	}
	assert.Empty(t, a.heard, "published under keys that the document lacks")
	assert.ElementsMatch(t, outbox.SearchKeys, store.Unique(indexed))
	assert.False(t, slices.Contains(outbox.SearchKeys, outbox.IssueReordered))
}

func (a *audience) editIssues() {
	a.NewIssue(`The "epic" é`, graphtest.Vars{"typeId": a.Types["Epic"], "description": "Line\n\\", "priority": "URGENT"})
	a.NewIssue("Child", graphtest.Vars{"parentId": "WEB-1"})
	a.holds(a.expect("issue.created", "issue.created"), "0.[tenant,spaceId,projectId,actor.subject,version,key,title,description,priority]",
		`["acme", "`+a.Space+`", "`+a.ID+`", "admin", 1, "WEB-1", "The \"epic\" é", "Line\n\\", "URGENT"]`)

	// Each message holds the issue as its own change left it, however late it is relayed.
	for _, title := range []string{"Second", "Third"} {
		a.do("updateIssue", graphtest.Vars{"id": "WEB-2", "patch": graphtest.Vars{"title": title}})
	}
	a.holds(a.expect("issue.updated", "issue.updated"), "#.[version,title]", `[[2, "Second"], [3, "Third"]]`)
	a.do("updateIssue", graphtest.Vars{"id": "WEB-2", "patch": graphtest.Vars{}})
	a.expect()

	a.do("moveIssue", graphtest.Vars{"id": "WEB-2", "beforeId": "WEB-1"})
	a.holds(a.expect("issue.reordered"), "0.version", "4")
	a.do("moveIssue", graphtest.Vars{"id": "WEB-2", "afterId": "WEB-1", "patch": graphtest.Vars{"title": "Dragged"}})
	a.expect("issue.updated")
	former := a.Do(`{ issue(id: "WEB-2") { status { id } } }`).Get("issue.status.id").Str
	a.do("moveIssue", graphtest.Vars{"id": "WEB-2", "columnId": a.Columns["Done"]})
	a.holds(a.expect("issue.status_changed"), "0.[formerStatusId,statusId]", `["`+former+`", "`+a.Statuses["Done"]+`"]`)
	a.do("linkIssues", graphtest.Vars{"typeId": a.LinkTypes["blocks"], "sourceId": "WEB-1", "targetId": "WEB-2"})
	a.expect("issue.updated", "issue.updated")
}

func (a *audience) comment() {
	id := store.NewID().String()
	a.do("createComment", graphtest.Vars{"id": id, "issueId": "WEB-2", "body": "First"})
	a.do("updateComment", graphtest.Vars{"id": id, "body": "Edited"})
	a.do("deleteComment", graphtest.Vars{"id": id})
	a.do("createComment", graphtest.Vars{"issueId": "WEB-2", "body": "Kept"})
	a.holds(a.expect("comment.created", "comment.updated", "comment.deleted", "comment.created"), "#.[body,deleted]",
		`[["First", false], ["Edited", false], ["", true], ["Kept", false]]`)
}

func (a *audience) cascade() {
	a.do("deleteIssue", graphtest.Vars{"id": "WEB-1"})
	a.expect("issue.deleted", "issue.deleted")
	a.do("restoreIssue", graphtest.Vars{"id": "WEB-1"})
	a.holds(a.expect("issue.restored", "issue.restored", "reindex.comment"), "#.[commentsFollow,body]", `[[true], [true], ["Kept"]]`)
	a.do("transferIssue", graphtest.Vars{"id": "WEB-1", "projectId": "APP"})
	a.holds(a.expect("issue.transferred", "issue.transferred"), "#.key", `["APP-1", "APP-2"]`)
}

func (a *audience) rollBack() {
	a.Refused(fault.InvalidInput, "createIssues", graphtest.Vars{"issues": []graphtest.Vars{
		{"projectId": a.ID, "title": "Fine"}, {"projectId": a.ID, "title": ""},
	}})
	ctx, late := a.T.Context(), errors.New("a failure after the outbox was written")
	_, err := store.Write(ctx, a.DB, a.Actor, func(tx *store.Tx) (any, error) {
		_, err := issue.Delete(ctx, tx, store.ByRef{ID: "APP-1"})
		require.NoError(a.T, errors.Join(err, tx.Flush(ctx)))
		return nil, late
	})
	require.ErrorIs(a.T, err, late)
	a.expect()
}

func (a *audience) reindex() {
	a.NewIssue("In the trash")
	a.do("createComment", graphtest.Vars{"issueId": "WEB-3", "body": "Hidden"})
	a.do("deleteIssue", graphtest.Vars{"id": "WEB-3"})
	a.expect("issue.created", "comment.created", "issue.deleted")

	for _, tenant := range []string{"globex", "acme"} {
		require.NoError(a.T, search.Reindex(a.T.Context(), a.DB, tenant, func(int) error { return nil }))
	}
	a.holds(a.expect("reindex.issue", "reindex.issue", "reindex.comment", "reindex.issue"), "#.[type,actor]",
		`[["IssueIndexEvent", null], ["IssueIndexEvent", null], ["CommentIndexEvent", null], ["IssueDeleteIndexEvent", null]]`)
}

func (a *audience) administer() {
	a.do("updateProject", graphtest.Vars{"id": "WEB", "name": "Website"})
	a.expect("project.changed")
	a.do("deleteIssueType", graphtest.Vars{"id": a.Types["Task"], "replacementId": a.Types["Bug"]})
	a.holds(a.expect("project.changed", "project.changed", "issue.updated"), "2.[key,typeId]", `["APP-2", "`+a.Types["Bug"]+`"]`)
}
