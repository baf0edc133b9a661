package scenarios

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/store"
)

// link has one issue block another, and returns the link's id.
func (p project) link(source, target string) string {
	return p.Mutate("linkIssues", vars{"typeId": p.LinkTypes["blocks"], "sourceId": source, "targetId": target}, "link { linkId }").Get("link.linkId").Str
}

// heard returns the project's changes during an action, each as its kind and any issue's key.
func (p project) heard(action func()) []string {
	cursor := p.Do(`query($id: ID!) { project(id: $id) { changeCursor } }`, vars{"id": p.ID}).Get("project.changeCursor").Str
	action()
	var changes []string
	for _, c := range p.Do(`query($id: ID!, $after: String!) { project(id: $id) { changes(after: $after) { nodes { kind issue { key } } } } }`,
		vars{"id": p.ID, "after": cursor}).Get("project.changes.nodes").Array() {
		changes = append(changes, c.Get("kind").Str+" "+c.Get("issue.key").Str)
	}
	return changes
}

func TestABlockedIssueHearsOfEachFlipFromAnotherProject(t *testing.T) {
	p := newProject(t)
	app, ops := p.sibling("APP"), p.sibling("OPS")
	target, keys := app.NewIssue("Target", vars{"statusId": p.Statuses["To Do"]}), p.fill(2, nil)
	blocks, done, backlog := p.LinkTypes["blocks"], p.Statuses["Done"], p.Statuses["Backlog"]
	only := func(name, status string) string {
		return p.add("Workflow", name, vars{"statusIds": []string{status}, "initialStatusId": status, "transitions": []vars{}})
	}
	p.do("deleteBoard", vars{"id": ops.Board})
	p.do("setProjectWorkflow", vars{"projectId": ops.ID, "workflowId": only("Finished", done)})
	const updated, reloaded = "ISSUE_UPDATED APP-1", "PROJECT_CHANGED "
	step := func(blocked bool, change, mutation string, input vars) {
		t.Helper()
		assert.Equal(t, store.Filter([]string{change}, func(c string) bool { return c != "" }), app.heard(func() { p.do(mutation, input) }), mutation)
		assert.Equal(t, blocked, p.issue(target, "isBlocked").Get("isBlocked").Bool(), mutation)
	}

	step(true, updated, "linkIssues", vars{"typeId": blocks, "sourceId": keys[0], "targetId": target})
	second := p.link(keys[1], target)
	step(true, "", "moveIssue", vars{"id": keys[0], "columnId": p.Columns["Done"]})
	step(true, "", "moveIssue", vars{"id": keys[1], "columnId": p.Columns["In Progress"]})
	step(false, updated, "moveIssue", vars{"id": keys[1], "columnId": p.Columns["Done"]})
	step(true, updated, "updateIssues", vars{"ids": keys, "patch": vars{"statusId": backlog}})
	step(true, "", "transferIssue", vars{"id": keys[0], "projectId": ops.ID, "statusMappings": []vars{{"fromId": backlog, "toId": done}}})
	step(false, updated, "deleteIssue", vars{"id": keys[1]})
	step(true, updated, "restoreIssue", vars{"id": keys[1]})
	step(false, reloaded, "updateLinkType", vars{"id": blocks, "blocking": false})
	step(true, reloaded, "updateLinkType", vars{"id": blocks, "blocking": true})
	step(false, reloaded, "updateStatus", vars{"id": backlog, "category": "CANCELLED"})
	step(true, reloaded, "updateStatus", vars{"id": backlog, "category": "BACKLOG"})
	step(false, updated, "unlinkIssues", vars{"linkId": second})
	step(true, reloaded, "setProjectWorkflow", vars{"projectId": ops.ID, "workflowId": only("Open", backlog), "statusMappings": []vars{{"fromId": done, "toId": backlog}}})
	step(false, reloaded, "deleteLinkType", vars{"id": blocks, "replacementId": p.LinkTypes["relates to"]})
	assert.EqualValues(t, 1, p.issue(target, "version").Get("version").Int())
}

// Each project's blockers need the other's lock, and of two that finish at once the later one must tell.
func TestBlockersThatFinishAtOnceTellTheirTargetsOnce(t *testing.T) {
	p := newProject(t)
	app := p.sibling("APP")
	targets, sources := []string{p.NewIssue("Target"), app.NewIssue("Target")}, slices.Concat(p.fill(3, nil), app.fill(3, nil))
	for _, source := range sources {
		p.link(source, targets[0])
		p.link(source, targets[1])
	}
	for _, status := range []string{"Done", "To Do", "Cancelled", "Backlog"} {
		var inApp []string
		inWeb := p.heard(func() {
			inApp = app.heard(func() {
				inParallel(len(sources), func(n int) { p.patch(sources[n], vars{"statusId": p.Statuses[status]}) })
			})
		})
		assert.Equal(t, []string{"ISSUE_UPDATED WEB-1", "ISSUE_UPDATED APP-1"}, store.Filter(slices.Concat(inWeb, inApp), func(c string) bool { return c[len(c)-2:] == "-1" }))
	}
}

func TestFinishingAnIssueThatBlocksNothingTakesTwoRoundTrips(t *testing.T) {
	p := newProject(t)
	keys := p.fill(3, nil)
	p.link(keys[0], keys[1])
	p.do("linkIssues", vars{"typeId": p.LinkTypes["relates to"], "sourceId": keys[1], "targetId": keys[2]})
	finish := func(key string) int64 {
		id := p.issue(key, "id").Get("id").Str
		before := p.DB.RoundTrips()
		p.do("moveIssue", vars{"id": id, "columnId": p.Columns["Done"]})
		return p.DB.RoundTrips() - before
	}
	finish(keys[2]) // Fills the caches.
	assert.EqualValues(t, 2, finish(keys[1]))
	assert.EqualValues(t, 3, finish(keys[0]))
}
