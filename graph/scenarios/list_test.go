package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

func TestEveryOrderPagesBothWaysWithEmptyValuesLast(t *testing.T) {
	p := newProject(t)
	due := func(i int) any { return []any{"2027-03-01", nil, "2027-03-01", "2027-01-01"}[i%4] }
	priorities := []string{"NONE", "LOW", "MEDIUM", "HIGH", "URGENT"}
	title := func(i int) string { return []string{"b", "A", "C", "é", "a"}[i%5] }
	keys := p.fill(120, func(i int) vars { return vars{"dueDate": due(i), "priority": priorities[i*3%5], "title": title(i)} })
	p.patch(keys[0], vars{"estimate": 1})

	for field, value := range map[string]func(int) any{
		"RANK": func(i int) any { return i }, "NUMBER": func(i int) any { return i }, "CREATED_AT": func(i int) any { return i },
		"UPDATED_AT": func(i int) any { return (i + 119) % 120 }, "PRIORITY": func(i int) any { return i * 3 % 5 },
		"TITLE": func(i int) any { return strings.ToLower(title(i)) }, "DUE_DATE": due,
	} {
		for direction, sign := range map[string]int{"ASC": 1, "DESC": -1} {
			args := vars{"orderBy": vars{"field": field, "direction": direction}}
			got := p.walk("key", 7, args)
			assert.ElementsMatch(t, keys, got, args)
			assert.Equal(t, got, p.walkBack("key", 7, args), args)
			assert.True(t, slices.IsSortedFunc(got, func(a, b string) int {
				x, y := value(slices.Index(keys, a)), value(slices.Index(keys, b))
				if x == nil || y == nil {
					return strings.Compare(fmt.Sprint(x == nil), fmt.Sprint(y == nil))
				}
				return sign * strings.Compare(fmt.Sprintf("%10v", x), fmt.Sprintf("%10v", y))
			}), args)
		}
	}
}

func TestListsAcrossProjectsGoProjectByProject(t *testing.T) {
	p := newProject(t)
	app := p.elsewhere("APP")
	later, earlier := app.fill(4, nil), p.fill(3, nil)
	walk := func(args vars) (keys []string) {
		for more := true; more; {
			page := p.Do(`query($after: String, $orderBy: IssueOrder, $filter: IssueFilter) { issues(first: 2, after: $after, orderBy: $orderBy, filter: $filter) {
				nodes { key } pageInfo { hasNextPage endCursor } } }`, args).Get("issues")
			keys, more, args["after"] = append(keys, texts(page.Get("nodes.#.key"))...), page.Get("pageInfo.hasNextPage").Bool(), page.Get("pageInfo.endCursor").Str
		}
		return keys
	}
	all := slices.Concat(earlier, later)
	assert.Equal(t, all, walk(vars{}))
	slices.Reverse(all)
	assert.Equal(t, all, walk(vars{"orderBy": vars{"field": "RANK", "direction": "DESC"}}))
	assert.Equal(t, slices.Concat(later, earlier), walk(vars{"orderBy": vars{"field": "CREATED_AT"}}))
	assert.Equal(t, later, walk(vars{"filter": vars{"project": in("app")}}))
	assert.Equal(t, earlier, walk(vars{"filter": vars{"not": vars{"project": in("app")}}}))
}

func TestPageArgumentsAreChecked(t *testing.T) {
	p := newProject(t)
	keys := p.fill(60, nil)
	assert.Len(t, p.page(nil).Get("nodes").Array(), 50)
	assert.JSONEq(t, `[60, []]`, p.page(vars{"first": 0}).Get("[totalCount,nodes]").Raw)
	cursor := p.page(vars{"first": 1}).Get("pageInfo.endCursor").Str
	p.do("moveIssue", vars{"id": keys[0], "afterId": keys[30]})
	assert.Equal(t, keys[1], p.page(vars{"after": cursor}).Get("nodes.0.key").Str)

	p.Fails(fault.LimitExceeded, listQuery, vars{"id": p.ID, "first": 251})
	for _, args := range []vars{
		{"first": -1}, {"first": 1, "last": 1}, {"after": "nonsense"}, {"after": cursor, "orderBy": vars{"field": "TITLE"}},
		{"orderBy": vars{"field": "CUSTOM_FIELD"}},
	} {
		p.Fails(fault.InvalidInput, listQuery, with(args, "id", p.ID))
	}
}

func TestFilters(t *testing.T) {
	p := newProject(t)
	x, y, sprint := p.add("Label", "X"), p.add("Label", "Y"), p.sprint("One")
	p.do("upsertUser", vars{"subject": "mo", "name": "Mo"})
	a := p.NewIssue("none", vars{"typeId": p.Types["Epic"], "description": "100% of CAFÉ_s\\"})
	p.NewIssue("x", vars{"labelIds": []string{x}, "assigneeId": "mo", "dueDate": "2027-01-10", "parentId": a, "priority": "HIGH"})
	p.NewIssue("y", vars{"labelIds": []string{y}, "assigneeId": "admin", "dueDate": "2027-01-20", "statusId": p.Statuses["QA Review"]})
	last := p.as("mo", access.Member).Mutate("createIssue", vars{"projectId": p.ID, "title": "xy", "labelIds": []string{x, y}, "sprintId": sprint}, "issue { createdAt }")
	at := last.Get("issue.createdAt").Str

	for _, test := range []struct {
		filter vars
		want   string
	}{
		{vars{}, "none x y xy"},
		{vars{"label": in(x)}, "x xy"},
		{vars{"label": in(x, y)}, "x y xy"},
		{vars{"label": vars{"isEmpty": true}}, "none"},
		{vars{"and": []vars{{"label": in(x)}, {"label": in(y)}}}, "xy"},
		{vars{"or": []vars{{"type": in(p.Types["Epic"])}, {"priority": []string{"HIGH"}}}}, "none x"},
		{vars{"or": []vars{}}, ""},
		{vars{"status": in()}, ""},
		{vars{"status": in(store.NewID().String(), p.Statuses["QA Review"])}, "y"},
		{vars{"statusCategory": []string{"STARTED", "DONE"}}, "y"},
		{vars{"assignee": in("mo", "nobody")}, "x"},
		{vars{"assignee": vars{"isEmpty": false}}, "x y"},
		{vars{"reporter": in(store.UserID("acme", "mo").String())}, "xy"},
		{vars{"parent": in("web-1")}, "x"},
		{vars{"sprint": in(sprint)}, "xy"},
		{vars{"dueDate": vars{"gt": "2027-01-10", "lte": "2027-01-20"}}, "y"},
		{vars{"dueDate": vars{"isEmpty": true}}, "none xy"},
		{vars{"createdAt": vars{"gte": at}}, "xy"},
		{vars{"updatedAt": vars{"lt": at}}, "none x y"},
		{vars{"text": "X"}, "x xy"},
		{vars{"text": "café_S\\"}, "none"},
		{vars{"text": "%"}, "none"},
		{vars{"text": "n_ne"}, ""},
	} {
		want := strings.Fields(test.want)
		assert.Equal(t, want, p.titles(test.filter), test.filter)
		rest := store.Filter([]string{"none", "x", "y", "xy"}, func(title string) bool { return !slices.Contains(want, title) })
		assert.ElementsMatch(t, rest, p.titles(vars{"not": test.filter}), "not %v", test.filter)
		matching := p.Do("query($f: IssueFilter) { issues { nodes { title matches(filter: $f) } } }", vars{"f": test.filter})
		assert.ElementsMatch(t, want, texts(matching.Get("issues.nodes.#(matches==true)#.title")), "matches %v", test.filter)
	}
}

func TestACommonWordIsFoundAsARareOneIs(t *testing.T) {
	p := newProject(t)
	p.fill(2100, nil)
	p.patch("WEB-1", vars{"title": "Reworded"})
	assert.EqualValues(t, 2099, p.page(vars{"filter": vars{"text": "issue"}}).Get("totalCount").Int())
	assert.Equal(t, []string{"Reworded"}, p.titles(vars{"text": "word"}))
}

func TestGroupedCounts(t *testing.T) {
	p := newProject(t)
	x, y, sprint := p.add("Label", "X"), p.add("Label", "Y"), p.sprint("One")
	team, teams := p.field("Team", "MULTI_SELECT", "Red", "Blue")
	p.NewIssue("a", vars{"labelIds": []string{y, x}, "assigneeId": "admin", "priority": "HIGH", "sprintId": sprint,
		"customFields": []vars{{"fieldId": team, "optionIds": []string{teams["Blue"], teams["Red"]}}}})
	p.NewIssue("b", vars{"labelIds": []string{y}, "statusId": p.Statuses["Done"], "typeId": p.Types["Bug"]})
	p.NewIssue("c")
	p.do("deleteIssue", vars{"id": p.NewIssue("d", vars{"statusId": p.Statuses["To Do"]})})
	groups := func(args vars) string {
		found := p.Do(`query($by: IssueGrouping!, $field: ID, $filter: IssueFilter) {
			issues(filter: $filter) { groups(by: $by, customFieldId: $field) { name count } } }`, args).Get("issues.groups").Array()
		return strings.Join(store.Map(found, func(g gjson.Result) string { return g.Get("name").Str + "=" + g.Get("count").Raw }), " ")
	}
	for by, want := range map[string]string{
		"STATUS": "Backlog=2 Done=1", "ASSIGNEE": "Test Admin=1 =2", "PRIORITY": "HIGH=1 NONE=2", "TYPE": "Task=2 Bug=1",
		"LABEL": "X=1 Y=2 =1", "SPRINT": "One=1 =2",
	} {
		assert.Equal(t, want, groups(vars{"by": by}))
	}
	assert.Equal(t, "Red=1 Blue=1 =2", groups(vars{"by": "CUSTOM_FIELD", "field": team}))
	assert.Equal(t, "Backlog=1 Done=1", groups(vars{"by": "STATUS", "filter": vars{"label": in(y)}}))
	assert.Equal(t, `[[1,1],[],[],[1],[]]`, p.Do(`query($id: ID!) { board(id: $id) { columns { issues { groups(by: ASSIGNEE) { count } } } } }`,
		vars{"id": p.Board}).Get("board.columns.#.issues.groups.#.count").Raw)
}
