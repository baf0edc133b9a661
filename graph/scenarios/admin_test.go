package scenarios

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/storetest"
)

func (p project) columns() string {
	return p.Do("query($id: ID!) { board(id: $id) { columns { statuses { name } primaryStatus { name } issues { totalCount } } } }", vars{"id": p.Board}).
		Get("board.columns.#.[statuses.#.name,primaryStatus.name,issues.totalCount]").Raw
}

func TestTheFirstProjectBringsTheDefaultsThatTheSpaceLacks(t *testing.T) {
	t.Parallel()
	c, space := graphtest.New(t), store.NewID().String()
	c.Mutate("createStatus", vars{"spaceId": space, "name": "DONE", "category": "DONE"}, "status { id }")
	inParallel(3, func(i int) { c.NewProjectIn(space, fmt.Sprint("P", i)) })
	assert.JSONEq(t, `[["Backlog", "To Do", "In Progress", "Code Review", "QA Review", "DONE", "Cancelled"], ["Epic", "Story", "Task", "Bug"],
		["blocks", "relates to", "duplicates"], ["Default"], 3, "ADMIN"]`,
		c.Do("{ spaces { statuses { name } issueTypes { name } linkTypes { name } workflows { name } projects { totalCount } viewerRole } }").
			Get("spaces.0.[statuses.#.name,issueTypes.#.name,linkTypes.#.name,workflows.#.name,projects.totalCount,viewerRole]").Raw)
	c.Refused(fault.AlreadyExists, "createProject", vars{"spaceId": store.NewID().String(), "key": "p1", "name": "Again"})
	c.Refused(fault.InvalidInput, "createProject", vars{"spaceId": space, "key": "A-1", "name": "Bad"})
}

func TestCatalogsAreUnusableFromOtherSpaces(t *testing.T) {
	p := newProject(t)
	far := p.elsewhere("FAR")
	p.add("Label", "Été")
	label := far.add("Label", "ÉTÉ")
	p.Refused(fault.AlreadyExists, "createLabel", vars{"spaceId": p.Space, "name": " éTÉ "})
	p.Refused(fault.AlreadyExists, "updateStatus", vars{"id": p.Statuses["Done"], "name": "backlog"})
	for field, value := range map[string]any{"statusId": far.Statuses["Backlog"], "typeId": far.Types["Bug"], "labelIds": []string{label}} {
		p.Refused(fault.NotFound, "createIssue", vars{"projectId": p.ID, "title": "x", field: value})
	}
	p.Refused(fault.NotFound, "setProjectWorkflow", vars{"projectId": p.ID, "workflowId": far.Workflow})
	p.Refused(fault.NotFound, "deleteStatus", vars{"id": p.Statuses["Done"], "replacementId": far.Statuses["Done"]})
}

func TestAnotherServerNeverAnswersFromAStaleCatalog(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	p, other := project{graphtest.On(t, storetest.Open(t, url)).NewProject("WEB")}, graphtest.On(t, storetest.Open(t, url))
	p.do("upsertUser", vars{"subject": "mo", "name": "Mo"})
	p.NewIssue("A", vars{"assigneeId": "mo"})
	for i := range 5 {
		name := fmt.Sprint("Name ", i)
		p.do("updateStatus", vars{"id": p.Statuses["Backlog"], "name": name})
		p.do("upsertUser", vars{"subject": "mo", "name": name})
		p.Refused(fault.InvalidInput, "createBoard", vars{"projectId": p.ID, "name": "Rolled back", "columns": []vars{}})
		for _, c := range []*graphtest.Client{p.Client, other} {
			assert.Equal(t, []string{name, name, "1"}, texts(c.Do(`{ issue(id: "WEB-1") { status { name } assignee { name } project { boards { id } } } }`).
				Get("issue.[status.name,assignee.name,project.boards.#]")))
		}
	}
}

func TestADeletedStatusIsReplacedEverywhere(t *testing.T) {
	p := newProject(t)
	s := p.Statuses
	live, trashed := p.NewIssue("A", vars{"statusId": s["In Progress"]}), p.NewIssue("B", vars{"statusId": s["In Progress"]})
	p.do("deleteIssue", vars{"id": trashed})
	assert.Equal(t, `The status "In Progress" is used by the workflow "Default"; 2 issues, such as WEB-1 (1 in the trash). Name a replacement.`,
		p.Refused(fault.InUse, "deleteStatus", vars{"id": s["In Progress"]}).Get("message").Str)
	p.Refused(fault.InUse, "deleteStatus", vars{"id": s["Backlog"], "replacementId": s["To Do"]})
	p.Refused(fault.InvalidInput, "deleteStatus", vars{"id": s["Backlog"], "replacementId": s["Backlog"]})

	p.do("deleteStatus", vars{"id": s["In Progress"], "replacementId": s["To Do"]})
	p.do("deleteStatus", vars{"id": s["Backlog"], "replacementId": p.add("Status", "Inbox", vars{"category": "BACKLOG"})})
	p.do("deleteStatus", vars{"id": p.add("Status", "Unused", vars{"category": "TODO"})})
	p.do("restoreIssue", vars{"id": trashed})
	p.do("moveIssue", vars{"id": p.NewIssue("C"), "columnId": p.Columns["Done"]})
	assert.JSONEq(t, `[[["Inbox"], "Inbox", 0], [["To Do"], "To Do", 2], [["Code Review", "QA Review"], "Code Review", 0],
		[["Done"], "Done", 1], [["Cancelled"], "Cancelled", 0]]`, p.columns())
	assert.Contains(t, p.history(live), "STATUS_CHANGED : In Progress > To Do")
}

func TestAWorkflowDropsAStatusOnlyWithAMapping(t *testing.T) {
	p := newProject(t)
	s := p.Statuses
	key := p.NewIssue("A", vars{"statusId": s["QA Review"]})
	p.do("deleteIssue", vars{"id": key})
	kept := []string{s["Backlog"], s["To Do"], s["In Progress"], s["Code Review"], s["Done"], s["Cancelled"]}
	short := p.add("Workflow", "Short", vars{"statusIds": kept, "initialStatusId": s["To Do"], "transitions": []vars{{"toId": s["Done"]}}})
	p.Refused(fault.InUse, "setProjectWorkflow", vars{"projectId": p.ID, "workflowId": short})
	p.Refused(fault.InUse, "updateWorkflow", vars{"id": p.Workflow, "statusIds": kept})
	p.Refused(fault.InUse, "deleteWorkflow", vars{"id": p.Workflow})

	p.do("setProjectWorkflow", vars{"projectId": p.ID, "workflowId": short, "statusMappings": []vars{{"fromId": s["QA Review"], "toId": s["Code Review"]}}})
	p.do("restoreIssue", vars{"id": key})
	without := slices.Delete(slices.Clone(kept), 2, 3)
	assert.Contains(t, p.Refused(fault.InUse, "updateWorkflow", vars{"id": short, "statusIds": without}).Get("message").Str, "column")
	p.do("updateWorkflow", vars{"id": short, "statusIds": without, "makeDefault": true, "statusMappings": []vars{{"fromId": s["In Progress"], "toId": s["Done"]}}})
	p.do("deleteWorkflow", vars{"id": p.Workflow})
	assert.JSONEq(t, `[["Code Review"], "Code Review", 1]`, gjson.Get(p.columns(), "2").Raw)
	assert.Equal(t, short, p.sibling("APP").Workflow)
}

func TestTypesAndLabelsAreReplacedOrRefused(t *testing.T) {
	p := newProject(t)
	x, y := p.add("Label", "x"), p.add("Label", "y")
	epic := p.NewIssue("A", vars{"labelIds": []string{x}, "typeId": p.Types["Epic"]})
	task := p.NewIssue("B", vars{"labelIds": []string{x, y}, "parentId": epic})
	p.Refused(fault.InUse, "deleteLabel", vars{"id": x})
	p.do("deleteLabel", vars{"id": x, "replacementId": y})
	assert.Equal(t, `[["y"],["y"]]`, p.Do("{ issues { nodes { labels { name } } } }").Get("issues.nodes.#.labels.#.name").Raw)
	assert.Len(t, p.titles(vars{"label": in(y)}), 2)
	p.do("deleteLabel", vars{"id": y, "removeFromIssues": true})
	assert.Len(t, p.titles(vars{"label": vars{"isEmpty": true}}), 2)

	p.Refused(fault.InUse, "deleteIssueType", vars{"id": p.Types["Task"]})
	p.do("deleteIssueType", vars{"id": p.Types["Story"]})
	p.do("deleteIssueType", vars{"id": p.Types["Task"], "replacementId": p.add("IssueType", "Chore")})
	for _, key := range []string{task, p.NewIssue("C", vars{"parentId": epic})} {
		assert.Equal(t, "Chore", p.issue(key, "type { name }").Get("type.name").Str)
	}
}

func TestABoardKeepsItsColumnsIDs(t *testing.T) {
	p := newProject(t)
	column := func(name string) vars {
		return vars{"id": p.Columns[name], "name": name, "statusIds": []string{p.Statuses[name]}, "primaryStatusId": p.Statuses[name]}
	}
	board := p.Mutate("updateBoard", vars{"id": p.Board, "name": "Renamed", "columns": []vars{column("Done"), column("Backlog")}}, "board { name columns { id } }")
	assert.Equal(t, []string{"Renamed", p.Columns["Done"], p.Columns["Backlog"]}, texts(board.Get("board.[name,columns.0.id,columns.1.id]")))
	p.Refused(fault.NotFound, "updateBoard", vars{"id": p.Board, "columns": []vars{column("To Do")}})
	p.do("deleteBoard", vars{"id": p.Board})
	p.Refused(fault.NotFound, "moveIssue", vars{"id": p.NewIssue("A"), "columnId": p.Columns["Done"]})
}

func TestAnArchivedProjectIsReadOnly(t *testing.T) {
	p := newProject(t)
	key := p.NewIssue("A")
	p.do("deleteProject", vars{"id": p.sibling("TYPO").ID})
	p.Refused(fault.InUse, "deleteProject", vars{"id": p.ID})
	p.do("updateProject", vars{"id": "web", "archived": true})
	p.Refused(fault.ProjectArchived, "createIssue", vars{"projectId": p.ID, "title": "x"})
	p.Refused(fault.ProjectArchived, "moveIssue", vars{"id": key})
	p.Refused(fault.ProjectArchived, "createSprint", vars{"projectId": p.ID, "name": "x"})
	assert.JSONEq(t, `{"spaces":[{"projects":{"totalCount":0},"all":{"nodes":[{"key":"WEB"}]}}]}`,
		p.Do("{ spaces { projects { totalCount } all: projects(archived: null) { nodes { key } } } }").Raw)
	p.do("updateProject", vars{"id": "web", "archived": false})
	p.patch(key, vars{"title": "B"})
}

func TestUsersFollowTheirTokens(t *testing.T) {
	p := newProject(t)
	p.do("upsertUser", vars{"subject": "u-1", "name": "Zoë", "email": "z@example.com"})
	actor := access.Actor{Tenant: "acme", Subject: "u-1"}
	assert.JSONEq(t, `{"viewer":{"name":"Zoë","email":"z@example.com"}}`, p.As(&actor).Do("{ viewer { name email } }").Raw)
	actor.Name = "Ann"
	assert.JSONEq(t, `{"viewer":{"name":"Ann"}}`, p.As(&actor).Do("{ viewer { name } }").Raw)
	assert.Equal(t, `[["Ann","Test Admin"],["Ann"]]`, p.Do(`{ users { nodes { name } } found: users(search: "Z@") { nodes { name } } }`).
		Get("[users.nodes.#.name,found.nodes.#.name]").Raw)
	p.as("boss", access.Admin).Refused(fault.Forbidden, "upsertUser", vars{"subject": "u-1", "name": "x"})
}
