package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/storetest"
)

func TestConcurrentCreatesGetDistinctKeys(t *testing.T) {
	p := newProject(t)
	keys := make([]string, 50)
	inParallel(50, func(i int) { keys[i] = p.NewIssue("x") })
	assert.Len(t, store.Unique(keys), 50)
	assert.ElementsMatch(t, keys, p.walk("key", 50, nil))
}

func TestAPurgedIssuesNumberIsNotUsedAgain(t *testing.T) {
	p := newProject(t)
	p.fill(3, nil)
	p.do("deleteIssue", vars{"id": "WEB-3"})
	purged, err := issue.Purge(t.Context(), p.DB, time.Now().Add(time.Hour))
	require.NoError(t, err)
	assert.Equal(t, 1, purged)
	assert.Equal(t, "WEB-4", p.NewIssue("next"))
}

func TestAnIssueIsFoundByIDOrByKeyInAnyCase(t *testing.T) {
	p := newProject(t)
	found := p.issue(p.NewIssue("  Spaced  "), "id title type { name } status { name } priority reporter { subject } version")
	id := found.Get("id").Str
	assert.JSONEq(t, `{"id": "`+id+`", "title": "Spaced", "type": {"name": "Task"}, "status": {"name": "Backlog"},
		"priority": "NONE", "reporter": {"subject": "admin"}, "version": 1}`, found.Raw)
	for _, ref := range []string{id, strings.ToUpper(id), "web-1", " WEB-1 "} {
		assert.Equal(t, "WEB-1", p.issue(ref, "key").Get("key").Str, ref)
	}
	assert.JSONEq(t, `{"a": null, "b": null, "c": null, "d": null, "e": null}`, p.Do(`{ a: issue(id: "WEB-9") { id }
		b: issue(id: "?") { id } c: node(id: "WEB-1") { id } d: project(id: "NO") { id } e: board(id: "") { id } }`).Raw)
}

func TestACreateWithAChosenIDCanBeRetried(t *testing.T) {
	p := newProject(t)
	other, id := p.sibling("APP"), store.NewID().String()
	keys := make([]string, 8)
	inParallel(8, func(i int) { keys[i] = p.NewIssue("once", vars{"id": id}) })
	assert.Equal(t, []string{"WEB-1"}, store.Unique(keys))

	p.Refused(fault.AlreadyExists, "createIssue", vars{"id": id, "projectId": other.ID, "title": "x"})
	p.Refused(fault.AlreadyExists, "createIssue", vars{"id": p.Board, "projectId": p.ID, "title": "x"})
	p.Refused(fault.AlreadyExists, "createComment", vars{"id": id, "issueId": id, "body": "x"})
	p.as("mo", access.Member).Refused(fault.AlreadyExists, "createIssue", vars{"id": id, "projectId": p.ID, "title": "x"})
	p.Refused(fault.InvalidInput, "createIssue", vars{"id": "WEB-7", "projectId": p.ID, "title": "x"})

	p.do("transferIssue", vars{"id": id, "projectId": other.ID})
	assert.Equal(t, "APP-1", p.NewIssue("once", vars{"id": id}))
}

func TestManyIssuesAreCreatedInOrderOrNotAtAll(t *testing.T) {
	p := newProject(t)
	good, epic := vars{"projectId": "web", "title": "A"}, store.NewID().String()
	refusal := p.Refused(fault.InvalidInput, "createIssues", vars{"issues": []vars{good, good, with(good, "title", " ")}})
	assert.Equal(t, "input.issues.2.title", refusal.Get("extensions.field").Str)
	p.Refused(fault.LimitExceeded, "createIssues", vars{"issues": slices.Repeat([]vars{good}, 251)})
	assert.Empty(t, p.titles(nil))

	p.do("createIssues", vars{"issues": []vars{with(good, "parentId", epic), {"projectId": "WEB", "title": "B", "id": epic, "typeId": p.Types["Epic"]}}})
	assert.Equal(t, []string{"A", "B"}, p.titles(nil))
	assert.Equal(t, "WEB-2", p.issue("WEB-1", "parent { key }").Get("parent.key").Str)
}

func TestAPatchChangesOnlyWhatItNames(t *testing.T) {
	p := newProject(t)
	key := p.NewIssue("T", vars{"description": "D", "dueDate": "2027-01-31", "estimate": 2.5, "assigneeId": "admin"})
	const fields = "title description priority dueDate estimate assignee { subject } version"
	expect := func(priority, due string, version int) {
		t.Helper()
		assert.JSONEq(t, fmt.Sprintf(`{"title": "T", "description": "D", "priority": %q, "dueDate": %s, "estimate": 2.5,
			"assignee": {"subject": "admin"}, "version": %d}`, priority, due, version), p.issue(key, fields).Raw)
	}
	p.patch(key, vars{"priority": "HIGH"})
	expect("HIGH", `"2027-01-31"`, 2)
	p.patch(key, vars{})
	p.patch(key, vars{"title": "T", "description": "D", "assigneeId": "admin"})
	expect("HIGH", `"2027-01-31"`, 2)
	p.patch(key, vars{"dueDate": nil})
	expect("HIGH", "null", 3)
	for _, required := range []string{"title", "typeId", "statusId"} {
		refusal := p.Refused(fault.InvalidInput, "updateIssue", vars{"id": key, "patch": vars{required: nil}})
		assert.Equal(t, "input.patch."+required, refusal.Get("extensions.field").Str)
	}
}

func TestHistoryReadsAsItDidAtTheTime(t *testing.T) {
	p := newProject(t)
	x, y := p.add("Label", "x"), p.add("Label", "y")
	key := p.NewIssue("Old", vars{"labelIds": []string{x}})
	p.patch(key, vars{"title": "New", "assigneeId": "admin", "addLabelIds": []string{y}, "removeLabelIds": []string{x}, "estimate": 3})
	p.do("updateLabel", vars{"id": y, "name": "renamed"})
	assert.Equal(t, []string{
		"CREATED :  > ", "FIELD_CHANGED Title: Old > New", "FIELD_CHANGED Estimate:  > 3", "FIELD_CHANGED Assignee:  > Test Admin",
		"FIELD_CHANGED Labels: x > ", "FIELD_CHANGED Labels:  > y",
	}, p.history(key))
	assert.JSONEq(t, `{"totalCount": 6, "nodes": [{"field": "labels"}], "pageInfo": {"hasPreviousPage": true}}`,
		p.issue(key, "activity(last: 1) { totalCount nodes { field } pageInfo { hasPreviousPage } }").Get("activity").Raw)
}

func TestAnExpectedVersionSurvivesAReorderOnly(t *testing.T) {
	p := newProject(t)
	keys := p.fill(2, nil)
	p.do("moveIssue", vars{"id": keys[0], "afterId": keys[1]})
	p.do("updateIssue", vars{"id": keys[0], "patch": vars{"title": "A"}, "expectedVersion": 1})
	p.Refused(fault.VersionConflict, "updateIssue", vars{"id": keys[0], "patch": vars{"title": "B"}, "expectedVersion": 2})
	p.Refused(fault.VersionConflict, "moveIssue", vars{"id": keys[0], "expectedVersion": 9})
}

func TestABulkPatchNamesTheIssueAtFaultAndChangesNone(t *testing.T) {
	p := newProject(t)
	p.do("updateWorkflow", vars{"id": p.Workflow, "transitions": []vars{
		{"fromId": p.Statuses["Backlog"], "toId": p.Statuses["Done"]}, {"toId": p.Statuses["Cancelled"]},
	}})
	open, cancelled := p.NewIssue("A"), p.NewIssue("B", vars{"statusId": p.Statuses["Cancelled"]})
	refusal := p.Refused(fault.NoTransitionPath, "updateIssues", vars{"ids": []string{open, cancelled}, "patch": vars{"statusId": p.Statuses["Done"]}})
	assert.Equal(t, cancelled, refusal.Get("extensions.issueKey").Str)
	assert.Equal(t, "input.ids.1", p.Refused(fault.NotFound, "updateIssues", vars{"ids": []string{open, "WEB-9"}, "patch": vars{}}).Get("extensions.field").Str)
	assert.EqualValues(t, 1, p.issue(open, "version").Get("version").Int())

	p.do("updateIssues", vars{"ids": []string{open, cancelled, open}, "patch": vars{"priority": "LOW"}})
	assert.Equal(t, []string{"A", "B"}, p.titles(vars{"priority": []string{"LOW"}}))
}

func TestTextComesBackAsItWasSent(t *testing.T) {
	p := newProject(t)
	title, description := strings.Repeat("🚀", 255), " a\r\n\t'); DROP TABLE issue; -- ? ?0 $1 \\ \"<b>\u2028 "
	got := p.issue(p.NewIssue(title, vars{"description": description}), "title description")
	assert.Equal(t, title, got.Get("title").Str)
	assert.Equal(t, description, got.Get("description").Str)
	p.Refused(fault.InvalidInput, "createIssue", vars{"projectId": p.ID, "title": title + "x"})
	p.patch("WEB-1", vars{"description": strings.Repeat("é", store.MaxText)})
	p.Refused(fault.InvalidInput, "updateIssue", vars{"id": "WEB-1", "patch": vars{"description": strings.Repeat("é", store.MaxText+1)}})
}

func TestNULIsRefusedEverywhere(t *testing.T) {
	p := newProject(t)
	const nul = "a\x00b"
	note, _ := p.field("Note", "TEXT")
	key := p.NewIssue("A")
	p.Refused(fault.InvalidInput, "createIssue", vars{"projectId": p.ID, "title": nul})
	p.Refused(fault.InvalidInput, "createComment", vars{"issueId": key, "body": nul})
	p.Refused(fault.InvalidInput, "createLabel", vars{"spaceId": p.Space, "name": nul})
	refusal := p.Refused(fault.InvalidInput, "updateIssue", vars{"id": key, "patch": vars{"setCustomFields": []vars{{"fieldId": note, "text": nul}}}})
	assert.Equal(t, note, refusal.Get("extensions.fieldId").Str)
	for _, filter := range []vars{{"text": nul}, {"assignee": in(nul)}, {"customField": vars{"fieldId": note, "text": vars{"eq": nul}}}} {
		p.Fails(fault.InvalidInput, listQuery, vars{"id": p.ID, "filter": filter})
	}
}

func TestADateIsTheSameDayInEveryTimeZone(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	in := func(zone string) *graphtest.Client {
		separator := map[bool]string{true: "&", false: "?"}[strings.Contains(url, "?")]
		return graphtest.On(t, storetest.Open(t, url+separator+"timezone="+zone))
	}
	in("America/Los_Angeles").NewProject("WEB").NewIssue("A", vars{"dueDate": "2024-03-12"})
	got := in("Pacific/Kiritimati").Do(`{ issues(filter: {dueDate: {eq: "2024-03-12"}}) { nodes { dueDate createdAt } } }`).Get("issues.nodes.0")
	assert.Equal(t, "2024-03-12", got.Get("dueDate").Str)
	assert.Regexp(t, "Z$", got.Get("createdAt").Str)
}

func TestNoChangeTouchesWhatItDoesNotName(t *testing.T) {
	p := newProject(t)
	note, _ := p.field("Note", "TEXT")
	app := p.sibling("APP")
	app.do("setCustomFieldEnabled", vars{"projectId": app.ID, "fieldId": note, "enabled": true})
	other, sprint := p.NewIssue("Other", vars{"statusId": p.Statuses["Done"]}), p.sprint("One")
	key := p.NewIssue("A", vars{
		"description": "Findable", "dueDate": "2027-01-31", "estimate": 2.5, "assigneeId": "admin", "priority": "LOW",
		"labelIds": []string{p.add("Label", "x")}, "customFields": []vars{{"fieldId": note, "text": "n"}},
	})
	const kept = "description dueDate estimate priority createdAt assignee { id } reporter { id } labels { id } customFields { display }"
	before := p.issue(key, kept).Raw
	for _, step := range []struct {
		mutation string
		input    vars
	}{
		{"moveIssue", vars{"id": key, "columnId": p.Columns["Done"]}},
		{"moveIssue", vars{"id": key, "beforeId": other, "patch": vars{"sprintId": sprint}}},
		{"updateIssue", vars{"id": key, "patch": vars{"title": "B"}}},
		{"updateIssues", vars{"ids": []string{key, other}, "patch": vars{"statusId": p.Statuses["In Progress"], "typeId": p.Types["Bug"]}}},
		{"deleteSprint", vars{"id": sprint}},
		{"deleteStatus", vars{"id": p.Statuses["In Progress"], "replacementId": p.Statuses["Code Review"]}},
		{"transferIssue", vars{"id": key, "projectId": app.ID}},
		{"deleteIssue", vars{"id": key}},
		{"restoreIssue", vars{"id": key}},
	} {
		p.do(step.mutation, step.input)
		assert.Equal(t, before, p.issue(key, kept).Raw, step.mutation)
	}
	assert.Equal(t, []string{"B"}, app.titles(vars{"text": "findable"}))
}
