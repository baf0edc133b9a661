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
