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

func TestOnlyAUserWhoLeftNoTraceIsDeleted(t *testing.T) {
	p := newProject(t)
	field, _ := p.field("Owner", "USER")
	for _, subject := range []string{"typo", "mo"} {
		p.do("upsertUser", vars{"subject": subject, "name": subject})
	}
	key := p.NewIssue("A", vars{"assigneeId": "typo"})
	p.Refused(fault.InUse, "deleteUser", vars{"id": "typo"})
	p.patch(key, vars{"assigneeId": nil, "setCustomFields": []vars{{"fieldId": field, "userId": "typo"}}})
	p.Refused(fault.InUse, "deleteUser", vars{"id": "typo"})
	p.patch(key, vars{"clearCustomFieldIds": []string{field}})
	p.do("deleteUser", vars{"id": "typo"})
	p.Refused(fault.NotFound, "updateIssue", vars{"id": key, "patch": vars{"assigneeId": "typo"}})
	assert.Contains(t, p.history(key), "FIELD_CHANGED Assignee: typo > ")

	p.as("mo", access.Viewer).Do("{ viewer { id } }")
	p.do("upsertUser", vars{"subject": "mo", "name": "Renamed"})
	p.Refused(fault.InUse, "deleteUser", vars{"id": "mo"})
}

func TestADroppedOptionIsReplacedInEveryValue(t *testing.T) {
	p := newProject(t)
	one, o := p.field("One", "SINGLE_SELECT", "a", "b", "c")
	many, m := p.field("Many", "MULTI_SELECT", "a", "b", "c")
	holding := func(title, single string, multiple ...string) string {
		return p.NewIssue(title, vars{"customFields": []vars{{"fieldId": one, "optionId": o[single]},
			{"fieldId": many, "optionIds": store.Map(multiple, func(name string) string { return m[name] })}}})
	}
	trashed, both := holding("Trashed", "a", "a"), holding("Both", "b", "a", "b", "c")
	p.do("deleteIssue", vars{"id": trashed})
	for field, ids := range map[string]map[string]string{one: o, many: m} {
		drop := vars{"id": field, "options": []vars{{"id": ids["b"], "name": "b"}, {"id": ids["c"], "name": "c"}}}
		mapping := func(from, to string) vars {
			return with(drop, "optionMappings", []vars{{"fromId": ids[from], "toId": ids[to]}})
		}
		p.Refused(fault.InUse, "updateCustomField", drop)
		p.Refused(fault.InvalidInput, "updateCustomField", mapping("a", "a"))
		p.Refused(fault.InvalidInput, "updateCustomField", mapping("b", "c"))
		p.do("updateCustomField", mapping("a", "c"))
	}
	p.do("restoreIssue", vars{"id": trashed})

	assert.Equal(t, `[["c","c"],["b","b, c"]]`, p.Do("{ issues { nodes { customFields { display } } } }").Get("issues.nodes.#.customFields.#.display").Raw)
	assert.Equal(t, []string{"Trashed"}, p.titles(vars{"customField": vars{"fieldId": one, "option": in(o["c"])}}))
	assert.Equal(t, []string{"Trashed", "Both"}, p.titles(vars{"customField": vars{"fieldId": many, "option": in(m["c"])}}))
	for _, field := range []string{one, many} {
		assert.Equal(t, []string{"Both", "Trashed"}, p.walk("title", 1, vars{"orderBy": vars{"field": "CUSTOM_FIELD", "customFieldId": field}}))
	}
	assert.Subset(t, p.history(trashed), []string{"FIELD_CHANGED One: a > c", "FIELD_CHANGED Many: a > ", "FIELD_CHANGED Many:  > c"})
	p.patch(both, vars{"setCustomFields": []vars{{"fieldId": many, "optionIds": []string{m["c"], m["b"]}}}})
	assert.Equal(t, []string{"CREATED :  > ", "FIELD_CHANGED Many: a > "}, p.history(both))
	assert.EqualValues(t, 2, p.issue(both, "version").Get("version").Int())
}

func TestRewordingALinkTypeMakesNoDuplicateLinks(t *testing.T) {
	p := newProject(t)
	a, b, blocks := p.NewIssue("A"), p.NewIssue("B"), p.LinkTypes["blocks"]
	p.do("linkIssues", vars{"typeId": blocks, "sourceId": a, "targetId": b})
	back := p.Mutate("linkIssues", vars{"typeId": blocks, "sourceId": b, "targetId": a}, "link { linkId }").Get("link.linkId").Str
	p.Refused(fault.InUse, "updateLinkType", vars{"id": blocks, "inward": "Blocks"})
	p.do("unlinkIssues", vars{"linkId": back})
	p.do("updateLinkType", vars{"id": blocks, "inward": "Blocks"})
}

func TestARefusalNamesWhatStandsInTheWay(t *testing.T) {
	p := newProject(t)
	app, s := p.sibling("APP"), p.Statuses
	says := func(code fault.Code, mutation string, input vars, want string) gjson.Result {
		refusal := p.Refused(code, mutation, input)
		assert.Contains(t, refusal.Get("message").Str, want)
		return refusal
	}
	statuses := func(names ...string) vars {
		return vars{"id": p.Workflow, "statusIds": store.Map(names, func(name string) string { return s[name] })}
	}
	says(fault.InUse, "updateWorkflow", statuses("Backlog", "To Do", "In Progress", "Code Review", "Done", "Cancelled"), `in APP shows the status "QA Review"`)
	says(fault.InvalidInput, "updateWorkflow", statuses("To Do"), `initial status "Backlog"`)

	story := p.typed("Story", "Story", nil)
	task := p.NewIssue("Task", vars{"parentId": story, "statusId": s["Done"]})
	p.do("linkIssues", vars{"typeId": p.LinkTypes["blocks"], "sourceId": story, "targetId": task})
	p.do("deleteIssue", vars{"id": task})
	says(fault.InUse, "deleteLinkType", vars{"id": p.LinkTypes["blocks"]}, "(1 in the trash)")
	short := p.add("Workflow", "Short", vars{"statusIds": []string{s["Backlog"]}, "initialStatusId": s["Backlog"], "transitions": []vars{}})
	p.do("createProject", vars{"spaceId": p.Space, "key": "FLAT", "name": "Flat", "workflowId": short})
	says(fault.InvalidInput, "transferIssue", vars{"id": story, "projectId": "FLAT"}, "WEB-2 (in the trash)")

	frozen := app.NewIssue("Frozen")
	p.do("updateProject", vars{"id": app.ID, "archived": true})
	refusal := says(fault.ProjectArchived, "updateIssues", vars{"ids": []string{story, frozen}, "patch": vars{"priority": "LOW"}}, frozen)
	assert.Equal(t, []string{frozen, "input.ids.1"}, texts(refusal.Get("extensions.[issueKey,field]")))
}
