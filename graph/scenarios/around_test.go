package scenarios

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

func TestACommentIsChangedByItsAuthorOrAnAdmin(t *testing.T) {
	p := newProject(t)
	key, author, other := p.NewIssue("A"), p.as("author", access.Member), p.as("other", access.Member)
	id := store.NewID().String()
	for range 2 {
		author.Mutate("createComment", vars{"id": id, "issueId": key, "body": " First "}, "comment { id }")
	}
	other.Mutate("createComment", vars{"issueId": key, "body": "Second"}, "comment { id }")
	assert.JSONEq(t, `[{"body": " First ", "author": {"name": "author"}, "editedAt": null}, {"body": "Second", "author": {"name": "other"}, "editedAt": null}]`,
		p.issue(key, "comments { nodes { body author { name } editedAt } }").Get("comments.nodes").Raw)

	other.Refused(fault.Forbidden, "updateComment", vars{"id": id, "body": "x"})
	assert.False(t, other.Refused(fault.Forbidden, "deleteComment", vars{"id": id}).Get("extensions.field").Exists())
	author.Refused(fault.InvalidInput, "updateComment", vars{"id": id, "body": " "})
	edited := author.Mutate("updateComment", vars{"id": id, "body": "Edited"}, "comment { body editedAt issue { key } }")
	assert.Equal(t, `["Edited","WEB-1"]`, edited.Get("comment.[body,issue.key]").Raw)
	assert.NotEmpty(t, edited.Get("comment.editedAt").Str)
	p.do("deleteComment", vars{"id": id})
	assert.JSONEq(t, `{"comments":{"totalCount":1}}`, p.issue(key, "comments { totalCount }").Raw)
}

func TestALinkIsSeenFromBothEnds(t *testing.T) {
	p := newProject(t)
	a, b := p.NewIssue("A"), p.sibling("APP").NewIssue("B")
	link := func(linkType, source, target string) vars {
		return vars{"typeId": p.LinkTypes[linkType], "sourceId": source, "targetId": target}
	}
	id := p.Mutate("linkIssues", link("blocks", a, b), "link { linkId }").Get("link.linkId").Str
	const links = "links { id linkId direction type { name } issue { key } }"
	out, back := p.issue(a, links).Get("links.0"), p.issue(b, links).Get("links.0")
	assert.Equal(t, fmt.Sprintf(`[%q,"OUTWARD","APP-1"]`, id), out.Get("[linkId,direction,issue.key]").Raw)
	assert.Equal(t, fmt.Sprintf(`[%q,"INWARD","WEB-1"]`, id), back.Get("[linkId,direction,issue.key]").Raw)
	assert.NotEqual(t, out.Get("id").Str, back.Get("id").Str)

	p.Refused(fault.AlreadyExists, "linkIssues", link("blocks", a, b))
	p.Refused(fault.InvalidInput, "linkIssues", link("blocks", a, a))
	p.Refused(fault.InvalidInput, "linkIssues", link("blocks", a, p.elsewhere("FAR").NewIssue("C")))
	p.do("linkIssues", link("relates to", a, b))
	p.Refused(fault.AlreadyExists, "linkIssues", link("relates to", b, a))
	p.do("unlinkIssues", vars{"linkId": id})
	p.Refused(fault.NotFound, "unlinkIssues", vars{"linkId": id})
	assert.Subset(t, p.history(b), []string{"LINKED :  > is blocked by WEB-1", "UNLINKED : is blocked by WEB-1 > "})

	p.do("linkIssues", link("blocks", b, a))
	p.Refused(fault.InUse, "deleteLinkType", vars{"id": p.LinkTypes["blocks"]})
	p.do("deleteLinkType", vars{"id": p.LinkTypes["blocks"], "replacementId": p.LinkTypes["relates to"]})
	assert.Equal(t, []string{"relates to"}, texts(p.issue(a, links).Get("links.#.type.name")))
}

func TestASprintIsPlannedStartedAndCompleted(t *testing.T) {
	p := newProject(t)
	one, two, three := p.sprint("One"), p.sprint("Two"), p.sprint("Three")
	done := p.NewIssue("Done", vars{"sprintId": one, "statusId": p.Statuses["Done"]})
	trashed, stays, dragged := p.NewIssue("Trashed", vars{"sprintId": one}), p.NewIssue("Stays"), p.NewIssue("Dragged")
	p.do("moveIssue", vars{"id": dragged, "afterId": stays, "beforeId": done, "patch": vars{"sprintId": one}})
	p.do("deleteIssue", vars{"id": trashed})
	sprints := func() string {
		return p.Do(`{ project(id: "WEB") { sprints { issues { nodes { title } } } } }`).Get("project.sprints.#.issues.nodes.#.title").Raw
	}
	assert.Equal(t, `[["Dragged","Done"],[],[]]`, sprints())

	p.Refused(fault.InvalidInput, "updateSprint", vars{"id": one, "startDate": "2027-02-01", "endDate": "2027-01-01"})
	p.Refused(fault.InvalidInput, "completeSprint", vars{"id": one})
	p.do("startSprint", vars{"id": one})
	p.Refused(fault.InUse, "startSprint", vars{"id": two})
	p.do("completeSprint", vars{"id": one, "moveToSprintId": two})
	p.do("restoreIssue", vars{"id": trashed})
	assert.Equal(t, `[["Done"],["Dragged","Trashed"],[]]`, sprints())
	assert.Contains(t, p.history(dragged), "FIELD_CHANGED Sprint: One > Two")
	p.Refused(fault.InvalidInput, "updateIssue", vars{"id": stays, "patch": vars{"sprintId": one}})
	p.Refused(fault.NotFound, "updateIssue", vars{"id": stays, "patch": vars{"sprintId": p.sibling("APP").sprint("Far")}})

	p.do("deleteSprint", vars{"id": two, "moveToSprintId": three})
	p.do("startSprint", vars{"id": three})
	p.do("completeSprint", vars{"id": three})
	assert.Equal(t, []string{"Dragged", "Trashed", "Stays"}, p.titles(vars{"sprint": vars{"isEmpty": true}}))
	assert.JSONEq(t, `{"project":{"sprints":[]}}`, p.Do(`{ project(id: "WEB") { sprints(state: [ACTIVE, PLANNED]) { id } } }`).Raw)
}
