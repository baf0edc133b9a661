package scenarios

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

const filtered = "query($filter: IssueFilter) { issues(filter: $filter) { nodes { key } } }"

func (p project) found(query string) []string {
	p.T.Helper()
	return texts(p.Do(filtered, vars{"filter": vars{"query": query}}).Get("issues.nodes.#.key"))
}

func TestAnUnknownNameInAFilterIsRefusedAndAnUnknownIDMatchesNothing(t *testing.T) {
	p := newProject(t)
	p.NewIssue("A")
	p.elsewhere("FAR").add("Label", secret)
	severity, _ := p.field("Severity", "SINGLE_SELECT", "High")
	ana := p.as("ana", access.Viewer)
	for field, filter := range map[string]vars{
		"filter.not.status.in.0":           {"not": vars{"status": in("Resolved")}},
		"filter.or.0.type.in.1":            {"or": []vars{{"type": in("Bug", "Defect")}}},
		"filter.label.in.0":                {"label": in("Classifie")},
		"filter.sprint.in.0":               {"sprint": in("active")},
		"filter.link.type.in.0":            {"link": vars{"type": in("any")}},
		"filter.customField.option.in.0":   {"customField": vars{"fieldId": severity, "option": in("Hi")}},
		"filter.link.issue.status.in.0":    {"link": vars{"issue": vars{"status": in("FAR/Done")}}},
		"filter.and.0.customField.fieldId": {"and": []vars{{"customField": vars{"fieldId": "Size", "isEmpty": true}}}},
	} {
		refusal := ana.Fails(fault.InvalidInput, filtered, vars{"filter": filter})
		assert.Equal(t, field, refusal.Get("extensions.field").Str)
		assert.NotContains(t, refusal.Raw, secret)
	}
	ana.Fails(fault.InvalidInput, filtered, vars{"filter": vars{"label": in(secret)}})
	assert.Empty(t, p.titles(vars{"status": in(store.NewID().String())}))
	assert.Equal(t, []string{"WEB-1"}, p.found("-label:"+store.NewID().String()))
}

func TestAnUnknownValueInAQueryIsRefusedWithItsPositionAndTheNearestNames(t *testing.T) {
	p := newProject(t)
	p.field("Severity", "SINGLE_SELECT", "High", "Low")
	p.field("Size", "NUMBER")
	for query, nearest := range map[string]string{
		"é status:progres": "In Progress", "é  type:x,Bgu": "", "é Severity:Hihg": "High", "é priority:urgnt": "urgent", "é is:opne": "open",
		"é no:asignee": "assignee", "é assignee:Tesst": "Test Admin", "é project:WBE": "WEB", "é sprint:activ": "active", "é link:block": "blocks",
	} {
		refusal := p.Fails(fault.InvalidInput, filtered, vars{"filter": vars{"query": query}}).Get("extensions")
		assert.Equal(t, "filter.query", refusal.Get("field").Str)
		assert.EqualValues(t, strings.IndexByte(query, ':')+1, refusal.Get("position").Int(), query)
		if nearest != "" {
			assert.Equal(t, nearest, refusal.Get("suggestions.0").Str, query)
		}
	}
	for _, query := range []string{"due:soon", "estimate:NaN", "Size:big", "created:2027-13-01", "status:>Done", "parent:WEB-9", "space:x", "has:is"} {
		assert.Contains(t, p.Fails(fault.InvalidInput, filtered, vars{"filter": vars{"query": query}}).Get("message").Str, "at character", query)
	}
	p.Fails(fault.LimitExceeded, filtered, vars{"filter": vars{"query": strings.Repeat("word ", 300)}})
	wide := vars{"query": "status:" + strings.Repeat("Done,", 600)}
	p.Do(filtered, vars{"filter": wide})
	p.Fails(fault.LimitExceeded, filtered, vars{"filter": vars{"and": []vars{wide, wide}}})
}

func TestAWordFindsAnIssueByItsKeyFormerKeyOrNumber(t *testing.T) {
	p := newProject(t)
	p.fill(2, func(int) vars { return vars{"title": "Card"} })
	p.do("transferIssue", vars{"id": "WEB-2", "projectId": p.sibling("APP").ID})
	for query, want := range map[string][]string{
		"web-1": {"WEB-1"}, "WEB-2": {"APP-1"}, "#1 card": {"WEB-1", "APP-1"}, "1 -WEB-1": {"APP-1"}, "2": {}, `"1"`: {},
	} {
		assert.Equal(t, want, p.found(query), query)
	}
	assert.Contains(t, p.Do(`{ board(id: "`+p.Board+`") { columns { issues(filter: {query: "WEB-1"}) { nodes { key } } } } }`).Raw, "WEB-1")
}

func TestTodayIsTheCallersOwn(t *testing.T) {
	p := newProject(t)
	// These are 25 hours apart, so they never have the same day.
	east, west := *p.Actor, *p.Actor
	east.Zone, west.Zone = "Pacific/Kiritimati", "Pacific/Pago_Pago"
	today := store.DateOf(time.Now().In(east.Location()))
	p.NewIssue("A", vars{"dueDate": today})
	due := func(actor *access.Actor) int {
		return len(p.As(actor).Do(filtered, vars{"filter": vars{"query": "due:<=today"}}).Get("issues.nodes").Array())
	}
	assert.Equal(t, []int{1, 0}, []int{due(&east), due(&west)})
}

func TestNamesWorkInInputs(t *testing.T) {
	p := newProject(t)
	p.elsewhere("FAR")
	p.add("Label", "ui")
	p.add("Label", "front")
	p.sprint("One")
	key := p.NewIssue("A", vars{"typeId": "bug", "statusId": "IN PROGRESS", "labelIds": []string{"UI"}, "sprintId": "one", "assigneeId": "@me"})
	p.do("linkIssues", vars{"typeId": "Blocks", "sourceId": key, "targetId": p.NewIssue("B")})
	p.Refused(fault.InvalidInput, "deleteLabel", vars{"id": "ui", "replacementId": "UI"})
	p.do("deleteLabel", vars{"id": "ui", "replacementId": "front"})
	assert.JSONEq(t, `["Bug", "In Progress", "front", "One", "admin", "blocks"]`,
		p.issue(key, "type { name } status { name } labels { name } sprint { name } assignee { subject } links { type { name } }").
			Get("[type.name,status.name,labels.0.name,sprint.name,assignee.subject,links.0.type.name]").Raw)

	board := p.Mutate("createBoard", vars{"projectId": "WEB", "name": "Small", "columns": []vars{
		{"name": "All", "statusIds": []string{"To Do", "Done"}, "primaryStatusId": "done"},
	}}, "board { columns { primaryStatus { id } } }")
	assert.Equal(t, p.Statuses["Done"], board.Get("board.columns.0.primaryStatus.id").Str)
	workflow := p.add("Workflow", "Short", vars{"statusIds": []string{"Done"}, "initialStatusId": "Done", "transitions": []vars{}})
	made := p.Mutate("createProject", vars{"spaceId": p.Space, "key": "NEW", "name": "New", "workflowId": "short"}, "project { workflow { id initialStatus { id } } }")
	assert.Equal(t, []string{workflow, p.Statuses["Done"]}, texts(made.Get("project.workflow.[id,initialStatus.id]")))

	p.Refused(fault.NotFound, "updateIssue", vars{"id": key, "patch": vars{"statusId": "Resolved"}})
	p.Refused(fault.InvalidInput, "updateStatus", vars{"id": "Done", "name": "Both spaces have one"})
	upper := p.sprint("ONE")
	p.Refused(fault.InvalidInput, "updateIssue", vars{"id": key, "patch": vars{"sprintId": "one"}})
	p.patch(key, vars{"sprintId": "ONE"})
	assert.Equal(t, upper, p.issue(key, "sprint { id }").Get("sprint.id").Str)
}
