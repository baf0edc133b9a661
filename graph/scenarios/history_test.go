package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/store"
)

func (p project) cursor() string {
	return p.Do(`query($id: ID!) { project(id: $id) { changeCursor } }`, vars{"id": p.ID}).Get("project.changeCursor").Str
}

// changesSince returns the project's changes after a cursor.
func (p project) changesSince(cursor, selection string) gjson.Result {
	p.T.Helper()
	return p.Do(`query($id: ID!, $after: String!) { project(id: $id) { changes(after: $after, first: 250) { nodes { `+selection+` } } } }`,
		vars{"id": p.ID, "after": cursor}).Get("project.changes.nodes")
}

func (p project) stored(text string, args ...any) string {
	p.T.Helper()
	value, err := store.Read(p.T.Context(), p.DB, p.Actor, func(tx *store.Tx) (string, error) {
		return store.Value[string](p.T.Context(), tx, store.SQL("SELECT (?)::text", store.SQL(text, args...)))
	})
	require.NoError(p.T, err)
	return value
}

func TestAChangeCarriesItsOwnEntriesAndItsProject(t *testing.T) {
	p := newProject(t)
	app := p.sibling("APP")
	start, appStart := p.cursor(), app.cursor()
	a, b := p.NewIssue("A"), p.NewIssue("B")
	p.patch(a, vars{"title": "Renamed", "estimate": 2.5})
	p.do("moveIssue", vars{"id": b, "beforeId": a})
	comment := p.Mutate("createComment", vars{"issueId": a, "body": "Hello"}, "comment { id }").Get("comment.id").Str
	p.do("linkIssues", vars{"typeId": p.LinkTypes["blocks"], "sourceId": a, "targetId": b})
	p.do("transferIssue", vars{"id": b, "projectId": app.ID})

	const selection = "kind activities { kind to { text } comment { body } issue { key } } project { issues { totalCount } }"
	changes := p.changesSince(start, selection)
	assert.JSONEq(t, `[["CREATED"], ["CREATED"], ["FIELD_CHANGED", "FIELD_CHANGED"], [], ["COMMENTED"], ["LINKED"], ["LINKED"], ["TRANSFERRED"]]`,
		changes.Get("#.activities.#.kind").Raw)
	assert.Equal(t, []string{"Renamed", "2.5"}, texts(changes.Get("2.activities.#.to.text")))
	assert.Equal(t, "Hello", changes.Get("4.activities.0.comment.body").Str)
	assert.EqualValues(t, 1, changes.Get("0.project.issues.totalCount").Int())
	assert.Equal(t, "APP-1", app.changesSince(appStart, selection).Get("0.activities.0.issue.key").Str)

	p.do("deleteComment", vars{"id": comment})
	assert.Equal(t, "null", p.changesSince(start, selection).Get("4.activities.0.comment").Raw)
	start = p.cursor()
	p.do("deleteIssue", vars{"id": a})
	assert.JSONEq(t, `[{"kind": "DELETED", "to": null, "comment": null, "issue": {"key": "WEB-1"}}]`, p.changesSince(start, selection).Get("0.activities").Raw)
}

func TestHistoryKeepsFirstValuesAndNumbersAsSuch(t *testing.T) {
	p := newProject(t)
	label, sprint := p.add("Label", "ui"), p.sprint("One")
	points, _ := p.field("Points", "NUMBER")
	note, _ := p.field("Note", "TEXT")
	key := p.NewIssue("A", vars{
		"description": "Words", "estimate": 3, "priority": "HIGH", "dueDate": "2027-01-31", "sprintId": sprint, "labelIds": []string{label},
		"statusId": p.Statuses["To Do"], "customFields": []vars{{"fieldId": points, "number": 8}, {"fieldId": note, "text": "More words"}},
	})
	p.patch(key, vars{"estimate": 0.1, "sprintId": nil})

	assert.JSONEq(t, fmt.Sprintf(`{"estimate": [3], "priority": ["HIGH"], "dueDate": ["2027-01-31"], "sprint": [%q], "labels": [%q],
		"status": [%q], "type": [%q], "project": [%q], %q: [8]}`, sprint, label, p.Statuses["To Do"], p.Types["Task"], p.ID, points),
		p.stored("SELECT initial FROM activity WHERE kind = 'CREATED'"))
	assert.Equal(t, "{3,0.1}", p.stored("SELECT ARRAY[from_number, to_number] FROM activity WHERE field = 'estimate'"))
}

func TestHistoryStoresEachVersionOfALongTextOnce(t *testing.T) {
	p := newProject(t)
	version := func(n int) string { return strings.Repeat("é", 5000) + fmt.Sprint(n) }
	key := p.NewIssue("A", vars{"description": version(0)})
	for _, n := range []int{1, 2, 1, 3} {
		p.patch(key, vars{"description": version(n)})
	}
	p.patch(key, vars{"description": "Short"})

	entries := p.issue(key, "activity { nodes { from { text refId } to { text } } }").Get("activity.nodes")
	assert.Equal(t, []string{version(0), version(1), version(2), version(1), version(3)}, texts(entries.Get("#.from.text")))
	assert.Equal(t, []string{version(1), version(2), version(1), version(3), "Short"}, texts(entries.Get("#.to.text")))
	assert.Equal(t, "null", entries.Get("1.from.refId").Raw)
	const bytes = "SELECT coalesce((SELECT sum(octet_length(text)) FROM activity_text), 0) + coalesce(sum(octet_length(concat(from_text, to_text))), 0) FROM activity"
	assert.Equal(t, fmt.Sprint(4*len(version(0))+len("Short")), p.stored(bytes))

	p.do("deleteIssue", vars{"id": key})
	p.do("purgeIssue", vars{"id": key})
	assert.Equal(t, "0", p.stored("SELECT (SELECT count(*) FROM activity) + (SELECT count(*) FROM activity_text)"))
}

func TestACommentLinkOrAttachmentMakesAnIssueTheLatest(t *testing.T) {
	p := newProject(t)
	a, b, c := p.NewIssue("A"), p.NewIssue("B"), p.NewIssue("C")
	latest := func(n int) []string {
		return p.walk("key", 10, vars{"orderBy": vars{"field": "UPDATED_AT", "direction": "DESC"}})[:n]
	}
	comment := p.Mutate("createComment", vars{"issueId": a, "body": "Hello"}, "comment { id }").Get("comment.id").Str
	assert.Equal(t, []string{a}, latest(1))
	p.do("linkIssues", vars{"typeId": p.LinkTypes["blocks"], "sourceId": b, "targetId": c})
	assert.ElementsMatch(t, []string{b, c}, latest(2))
	p.do("updateComment", vars{"id": comment, "body": "Hello again"})
	assert.Equal(t, []string{a}, latest(1))
	upload(p.Client, b, "log.txt", nil)
	assert.Equal(t, []string{b}, latest(1))
	p.do("moveIssue", vars{"id": c, "beforeId": a})
	assert.Equal(t, []string{b}, latest(1))

	p.do("updateIssue", vars{"id": a, "patch": vars{"title": "Not in conflict"}, "expectedVersion": 1})
}

func TestOnlyWhatCanMoveACardHasBoardsLoadAgain(t *testing.T) {
	p := newProject(t)
	label, sprint, status := p.add("Label", "ui"), p.sprint("One"), p.Statuses["To Do"]
	size, options := p.field("Size", "SINGLE_SELECT", "S", "M")
	option := func(name, renamed string) vars { return vars{"id": options[name], "name": renamed} }
	column := func(status string) []vars {
		return []vars{{"id": p.Columns["Done"], "name": "Finished", "statusIds": []string{status}, "primaryStatusId": status, "wipLimit": 3}}
	}
	const names, cards = "CATALOG_CHANGED", "PROJECT_CHANGED"
	for _, step := range []struct {
		want, mutation string
		input          vars
	}{
		{names, "createLabel", vars{"spaceId": p.Space, "name": "new"}},
		{names, "updateLabel", vars{"id": label, "name": "UI"}},
		{names, "createStatus", vars{"spaceId": p.Space, "name": "Triage", "category": "TODO"}},
		{names, "updateStatus", vars{"id": status, "name": "Ready", "category": "TODO"}},
		{cards, "updateStatus", vars{"id": status, "category": "STARTED"}},
		{names, "updateIssueType", vars{"id": p.Types["Bug"], "name": "Defect"}},
		{names, "updateLinkType", vars{"id": p.LinkTypes["blocks"], "outward": "holds up"}},
		{names, "updateWorkflow", vars{"id": p.Workflow, "name": "Ours"}},
		{cards, "updateWorkflow", vars{"id": p.Workflow, "transitions": []vars{}}},
		{names, "updateCustomField", vars{"id": size, "options": []vars{option("S", "Small"), option("M", "Medium"), {"name": "Large"}}}},
		{cards, "updateCustomField", vars{"id": size, "options": []vars{option("M", "Medium"), option("S", "Small")}}},
		{names, "createSprint", vars{"projectId": p.ID, "name": "Two"}},
		{names, "updateSprint", vars{"id": sprint, "goal": "Ship"}},
		{cards, "startSprint", vars{"id": sprint}},
		{cards, "completeSprint", vars{"id": sprint}},
		{names, "createBoard", vars{"projectId": p.ID, "name": "Second"}},
		{cards, "updateBoard", vars{"id": p.Board, "columns": column(status)}},
		{names, "updateBoard", vars{"id": p.Board, "name": "Main", "columns": column(status)}},
		{cards, "updateBoard", vars{"id": p.Board, "columns": column(p.Statuses["Done"])}},
		{cards, "deleteLabel", vars{"id": label}},
		{names, "updateProject", vars{"id": p.ID, "name": "Website", "archived": false}},
		{cards, "updateProject", vars{"id": p.ID, "archived": true}},
	} {
		before := p.cursor()
		p.do(step.mutation, step.input)
		assert.Equal(t, []string{step.want}, texts(p.changesSince(before, "kind").Get("#.kind")), "%s %v", step.mutation, step.input)
	}
}

func TestProjectsSprintsAndUsersHaveRootFields(t *testing.T) {
	p := newProject(t)
	p.elsewhere("ZOO")
	p.elsewhere("APP")
	p.do("updateProject", vars{"id": p.sibling("OLD").ID, "archived": true})
	first := p.Do(`{ projects(first: 2) { totalCount nodes { key } pageInfo { endCursor } } }`).Get("projects")
	assert.Equal(t, `[3,["APP","WEB"]]`, first.Get("[totalCount,nodes.#.key]").Raw)

	got := p.Do(`query($after: String, $sprint: ID!) {
		rest: projects(after: $after) { nodes { key } } archived: projects(archived: true) { nodes { key } } all: projects(archived: null) { totalCount }
		sprint(id: $sprint) { name } noSprint: sprint(id: "none") { name } user(id: "admin") { name } noUser: user(id: "none") { name } }`,
		vars{"after": first.Get("pageInfo.endCursor").Str, "sprint": p.sprint("One")})
	assert.JSONEq(t, `{"rest": {"nodes": [{"key": "ZOO"}]}, "archived": {"nodes": [{"key": "OLD"}]}, "all": {"totalCount": 4},
		"sprint": {"name": "One"}, "noSprint": null, "user": {"name": "Test Admin"}, "noUser": null}`, got.Raw)
}

func TestAStartDateIsStoredPatchedRememberedFilteredAndOrdered(t *testing.T) {
	p := newProject(t)
	none, late, early := p.NewIssue("None"), p.NewIssue("Late", vars{"startDate": "2027-03-01"}), p.NewIssue("Early")
	p.patch(early, vars{"startDate": "2027-02-01"})
	assert.Equal(t, []string{early, late, none}, p.walk("key", 1, vars{"orderBy": vars{"field": "START_DATE"}}))
	assert.Equal(t, []string{"Late"}, p.titles(vars{"startDate": vars{"gt": "2027-02-01"}}))
	assert.Equal(t, "2027-03-01", p.issue(late, "startDate").Get("startDate").Str)
	p.patch(late, vars{"startDate": nil})
	assert.Equal(t, []string{"FIELD_CHANGED Start date: 2027-03-01 > "}, p.history(late)[1:])
}
