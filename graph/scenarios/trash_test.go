package scenarios

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
)

func TestDeletionCascadesAndRestoreBringsBackOnlyWhatWentWithIt(t *testing.T) {
	p := newProject(t)
	epic := p.typed("Epic", "Epic", nil)
	story := p.typed("Story", "Story", epic)
	task, earlier, other := p.typed("Task", "Task", story), p.typed("Earlier", "Bug", story), p.NewIssue("Other")
	comment := p.Mutate("createComment", vars{"issueId": task, "body": "Kept"}, "comment { id }").Get("comment.id").Str
	p.do("linkIssues", vars{"typeId": p.LinkTypes["blocks"], "sourceId": other, "targetId": task})
	view := func() string {
		return p.Do(`query($comment: ID!, $board: ID!) { issue(id: "WEB-3") { key } node(id: $comment) { ... on Comment { body } }
			other: issue(id: "WEB-5") { links { issue { key } } } issues(filter: {text: "task"}) { totalCount }
			board(id: $board) { columns { issues { totalCount } } } }`, vars{"comment": comment, "board": p.Board}).
			Get("[issue,node,other.links,issues.totalCount,board.columns.0.issues.totalCount]").Raw
	}
	p.do("deleteIssue", vars{"id": earlier})
	before := view()

	assert.Equal(t, []string{epic, story, task}, texts(p.Mutate("deleteIssue", vars{"id": epic}, "issues { key }").Get("issues.#.key")))
	assert.Equal(t, "[null,null,[],0,1]", view())
	trash := p.Do(`{ project(id: "WEB") { deletedIssues { totalCount nodes { key deletedAt purgeAt } } } }`).Get("project.deletedIssues")
	assert.Equal(t, `[4,"WEB-4"]`, trash.Get("[totalCount,nodes.3.key]").Raw)
	assert.Equal(t, 720*time.Hour, trash.Get("nodes.0.purgeAt").Time().Sub(trash.Get("nodes.0.deletedAt").Time()))
	p.Refused(fault.NotFound, "updateIssue", vars{"id": task, "patch": vars{}})
	p.Refused(fault.NotFound, "createComment", vars{"issueId": task, "body": "x"})
	p.Refused(fault.NotFound, "updateIssue", vars{"id": other, "patch": vars{"parentId": epic}})
	p.Refused(fault.ParentDeleted, "restoreIssue", vars{"id": earlier})

	assert.Equal(t, []string{epic, story, task}, texts(p.Mutate("restoreIssue", vars{"id": epic}, "issues { key }").Get("issues.#.key")))
	assert.Equal(t, before, view())
	assert.Equal(t, []string{"Epic", "Story", "Task", "Other"}, p.titles(nil))
	assert.Subset(t, p.history(task), []string{"DELETED :  > ", "RESTORED :  > "})
}

func TestAPurgeTakesOnlyWhatHasExpired(t *testing.T) {
	p := newProject(t)
	epic := p.typed("Epic", "Epic", nil)
	child, recent := p.NewIssue("Child", vars{"parentId": epic, "labelIds": []string{p.add("Label", "x")}}), p.NewIssue("Recent")
	p.do("createComment", vars{"issueId": child, "body": "x"})
	p.do("linkIssues", vars{"typeId": p.LinkTypes["blocks"], "sourceId": child, "targetId": recent})
	p.do("deleteIssue", vars{"id": epic})
	cutoff := p.Mutate("deleteIssue", vars{"id": recent}, "issues { deletedAt }").Get("issues.0.deletedAt").Time()

	_, err := issue.Purge(t.Context(), p.DB, cutoff)
	require.NoError(t, err)
	assert.Equal(t, "null", p.issue(child, "id").Raw)
	p.do("restoreIssue", vars{"id": recent})
	assert.Equal(t, []string{"Recent"}, p.titles(nil))
}

func TestTheTrashSaysWhatToRestoreFirst(t *testing.T) {
	p := newProject(t)
	epic := p.typed("Epic", "Epic", nil)
	story := p.typed("Story", "Story", epic)
	task := p.typed("Task", "Task", story)
	p.do("deleteIssue", vars{"id": epic})
	assert.Equal(t, `[["WEB-3","WEB-2"],["WEB-2","WEB-1"],["WEB-1"]]`,
		p.Do(`{ project(id: "WEB") { deletedIssues { nodes { key deletedParent { key } } } } }`).Get("project.deletedIssues.nodes.#.[key,deletedParent.key]").Raw)
	assert.Contains(t, p.Refused(fault.ParentDeleted, "restoreIssue", vars{"id": task}).Get("message").Str, "Restore WEB-1 first")
	p.do("restoreIssue", vars{"id": epic})
	assert.JSONEq(t, `{"deletedParent": null}`, p.issue(task, "deletedParent { key }").Raw)
}

func TestARestoreMakesNoPairThatTheRulesWouldHaveRefused(t *testing.T) {
	p := newProject(t)
	flat := p.sibling("FLAT")
	noRules := func(project string) { p.do("setHierarchyRules", vars{"projectId": project, "rules": []vars{}}) }
	noRules(flat.ID)
	restoredAfter := func(meanwhile func(parent string)) (task string) {
		story := p.typed("Story", "Story", nil)
		task = p.typed("Task", "Task", story)
		p.do("deleteIssue", vars{"id": task})
		meanwhile(story)
		p.do("restoreIssue", vars{"id": task})
		return task
	}
	parentOf := func(key string) string { return p.issue(key, "parent { title }").Get("parent.title").Str }

	task := restoredAfter(func(parent string) { p.patch(parent, vars{"typeId": p.Types["Bug"]}) })
	assert.Empty(t, parentOf(task))
	assert.Contains(t, p.history(task), "FIELD_CHANGED Parent: WEB-1 > ")
	assert.Empty(t, parentOf(restoredAfter(func(parent string) { p.do("transferIssue", vars{"id": parent, "projectId": flat.ID}) })))
	assert.Equal(t, "Story", parentOf(restoredAfter(func(parent string) { p.patch(parent, vars{"typeId": p.Types["Epic"]}) })))
	assert.Equal(t, "Story", parentOf(restoredAfter(func(string) { noRules(p.ID) })))
}

func TestAnAdminPurgesADeletedIssueAheadOfItsTime(t *testing.T) {
	p := newProject(t)
	label := p.add("Label", "x")
	epic := p.typed("Epic", "Epic", nil)
	child, other := p.NewIssue("Child", vars{"parentId": epic, "labelIds": []string{label}}), p.NewIssue("Other")
	p.do("linkIssues", vars{"typeId": p.LinkTypes["blocks"], "sourceId": child, "targetId": other})
	p.Refused(fault.InvalidInput, "purgeIssue", vars{"id": epic})
	p.do("deleteIssue", vars{"id": child})
	p.do("deleteIssue", vars{"id": epic})

	p.do("purgeIssue", vars{"id": epic})
	p.Refused(fault.NotFound, "restoreIssue", vars{"id": child})
	p.do("deleteLabel", vars{"id": label})
	assert.Equal(t, "WEB-4", p.NewIssue("Next"))
	assert.Equal(t, []string{"Other", "Next"}, p.titles(nil))
}
