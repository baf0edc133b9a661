package scenarios

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/query"
)

var (
	groupings = []string{"PROJECT", "PARENT", "STATUS", "STATUS_CATEGORY", "ASSIGNEE", "PRIORITY", "TYPE", "LABEL", "SPRINT"}
	orders    = []string{"ESTIMATE", "STATUS", "ASSIGNEE", "COMPLETED_AT", "DUE_DATE"}
)

func keysOf(facts []*fact) []string { return store.Map(facts, func(f *fact) string { return f.key }) }

// plan fills a project with an epic, three stories and so many random tasks, and returns their keys.
func (m *model) plan(p project, tasks int, labels []string, points string) []string {
	maybe := func(of ...string) any { return []any{nil, m.one(of...), m.one(of...)}[m.IntN(3)] }
	p.do("upsertUser", vars{"subject": "mo", "name": "Mo"})
	p.do("upsertUser", vars{"subject": "moe", "name": "mo e"})
	sprints, keys := []string{p.sprint("One"), p.sprint("Two")}, []string{p.typed("Epic", "Epic", nil)}
	p.do("startSprint", vars{"id": sprints[0]})
	for range 3 {
		keys = append(keys, p.typed("Story", "Story", keys[0]))
	}
	return append(keys, p.fill(tasks, func(n int) vars {
		task := vars{"parentId": maybe(keys...), "assigneeId": maybe("mo", "moe", "admin"), "sprintId": maybe(sprints...), "dueDate": maybe("2027-01-01", "2027-02-01"),
			"statusId": m.one(sortedIDs(p.Statuses)...), "priority": m.one("LOW", "HIGH"), "estimate": []any{nil, 0, 0.5, 3, 13}[m.IntN(5)]}
		if labels != nil {
			task["labelIds"] = [][]string{labels, labels[:1], {}}[min(n%40, 1+n%2)]
		}
		if points != "" && n%3 == 0 {
			task["customFields"] = []vars{{"fieldId": points, "number": n}}
		}
		return task
	})...)
}

// lanesOf selects a list's groups, and those within each, with the first issues of all of them.
func lanesOf(by ...string) string {
	selection := "totalCount estimateSum nodes { key } pageInfo { hasNextPage }"
	if len(by) > 0 {
		selection += " groups(by: " + by[0] + ") { key count estimateSum issues(first: 3) { " + lanesOf(by[1:]...) + " } }"
	}
	return selection
}

// checkLanes holds what lanesOf selected, with first: 3, to the issues that the list should hold in their order.
func checkLanes(t *testing.T, list gjson.Result, want []*fact, by []string, about string) {
	sum := 0.0
	for _, f := range want {
		sum += f.estimate
	}
	require.Equal(t, fmt.Sprint(len(want), sum, keysOf(want[:min(len(want), 3)]), len(want) > 3),
		fmt.Sprint(list.Get("totalCount").Int(), list.Get("estimateSum").Num, texts(list.Get("nodes.#.key")), list.Get("pageInfo.hasNextPage").Bool()), about)
	if len(by) == 0 {
		return
	}
	lanes := map[string][]*fact{}
	for _, f := range want {
		for _, value := range append(f.values[by[0]], "")[:max(len(f.values[by[0]]), 1)] {
			lanes[value] = append(lanes[value], f)
		}
	}
	require.Len(t, list.Get("groups").Array(), len(lanes), about)
	for _, group := range list.Get("groups").Array() {
		require.Equal(t, group.Get("[count,estimateSum]").Raw, group.Get("issues.[totalCount,estimateSum]").Raw, about)
		checkLanes(t, group.Get("issues"), lanes[group.Get("key").Str], by[1:], about)
	}
}

// sorted pages through all issues that pass a filter, either way, checks their order and returns them in it.
func (m *model) sorted(t *testing.T, p project, filter, order vars, size int, backward bool) []*fact {
	var all []*fact
	sizeAs, cursorAs, more, next := "first", "after", "hasNextPage", "endCursor"
	if backward {
		sizeAs, cursorAs, more, next = "last", "before", "hasPreviousPage", "startCursor"
	}
	for args := (vars{"f": filter, "order": order, sizeAs: size}); ; {
		page := p.Do(`query($f: IssueFilter, $order: IssueOrder, $first: Int, $after: String, $last: Int, $before: String) {
			issues(filter: $f, orderBy: $order, first: $first, after: $after, last: $last, before: $before) {
				nodes { key } pageInfo { hasNextPage hasPreviousPage startCursor endCursor } } }`, args).Get("issues")
		place := map[bool]int{false: len(all)}[backward]
		all = slices.Insert(all, place, store.Map(texts(page.Get("nodes.#.key")), func(key string) *fact { return m.byKey[key] })...)
		if args[cursorAs] = page.Get("pageInfo." + next).Str; !page.Get("pageInfo." + more).Bool() {
			break
		}
	}
	sign := map[any]int{"ASC": 1, "DESC": -1}[order["direction"]]
	require.True(t, slices.IsSortedFunc(all, func(a, b *fact) int {
		x, y := a.sortKey(order["field"].(string)), b.sortKey(order["field"].(string))
		if x == "" || y == "" {
			return len(y) - len(x)
		}
		return sign * strings.Compare(x, y)
	}), "%v %v", filter, order)
	return all
}

func TestPlanningAgreesWithABruteForceModel(t *testing.T) {
	p, m := newProject(t), &model{Rand: rand.New(rand.NewPCG(3, 4))}
	old, far := p.sibling("OLD"), p.elsewhere("FAR")
	labels, linkTypes := []string{p.add("Label", "X"), p.add("Label", "Y")}, sortedIDs(p.LinkTypes)
	points, _ := p.field("Points", "NUMBER")
	keys := slices.Concat(m.plan(p, 30, labels, points), m.plan(old, 8, labels, ""))
	m.plan(far, 5, nil, "")
	for range 60 {
		p.Send(graphtest.Mutation("linkIssues", "__typename"), vars{"input": vars{"typeId": m.one(append(linkTypes, linkTypes[0])...), "sourceId": m.one(keys...), "targetId": m.one(keys...)}})
	}
	p.do("updateProject", vars{"id": old.ID, "archived": true})

	for round := range 60 {
		if round%10 == 0 {
			p.Send(graphtest.Mutation("updateIssue", "__typename"), vars{"input": vars{"id": m.one(keys[4:34]...), "patch": vars{"statusId": p.Statuses["Cancelled"], "estimate": nil}}})
			p.Send(graphtest.Mutation([]string{"deleteIssue", "restoreIssue"}[round/10%2], "__typename"), vars{"input": vars{"id": keys[1+round/20]}})
			m.read(p)
		}
		filter, holds := m.filter(3, linkTypes, points)
		everywhere := with(filter, "and", append([]vars{{"or": []vars{{"projectArchived": true}, {"projectArchived": false}}}}, andOf(filter)...))
		want, by := store.Filter(m.all, holds), []string{groupings[round%len(groupings)], m.one(groupings...)}
		order := vars{"field": orders[round%len(orders)], "direction": m.one("ASC", "DESC")}
		about := fmt.Sprint(filter, by, order)

		sorted := m.sorted(t, p, everywhere, order, 9, round%2 == 0)
		require.ElementsMatch(t, keysOf(want), keysOf(sorted), about)
		got := p.Do(`query($f: IssueFilter, $all: IssueFilter, $order: IssueOrder) { issues(filter: $all, orderBy: $order, first: 3) { `+lanesOf(by...)+` }
			project(id: "WEB") { issues { nodes { key isBlocked matches(filter: $f) } } sprints { id issues(filter: $f, first: 3) { `+lanesOf(by[0])+` } }
				boards { columns { statuses { id } issues(filter: $f, first: 3) { `+lanesOf(by[1])+` } } } } }`, vars{"f": filter, "all": everywhere, "order": order})
		checkLanes(t, got.Get("issues"), sorted, by, about)
		for _, sprint := range got.Get("project.sprints").Array() {
			checkLanes(t, sprint.Get("issues"), store.Filter(want, func(f *fact) bool { return f.has("SPRINT", sprint.Get("id").Str) }), by[:1], about)
		}
		for _, column := range got.Get("project.boards.0.columns").Array() {
			checkLanes(t, column.Get("issues"), store.Filter(want, func(f *fact) bool {
				return f.has("PROJECT", p.ID) && f.has("STATUS", texts(column.Get("statuses.#.id"))...)
			}), by[1:], about)
		}
		for _, i := range got.Get("project.issues.nodes").Array() {
			f := m.byKey[i.Get("key").Str]
			require.Equal(t, []bool{m.blocked(f), holds(f)}, []bool{i.Get("isBlocked").Bool(), i.Get("matches").Bool()}, "%s %s", f.key, about)
		}
	}
}

func andOf(filter vars) []vars {
	parts, _ := filter["and"].([]vars)
	return parts
}

// Above 2,000 issues, lanes are read in their order instead of being sorted all at once.
func TestLongLanesAgreeWithTheModel(t *testing.T) {
	p, m := newProject(t), &model{Rand: rand.New(rand.NewPCG(5, 6))}
	m.plan(p, 2100, []string{p.add("Label", "Common"), p.add("Label", "Rare")}, "")
	m.read(p)
	byAssignee := vars{"field": "ASSIGNEE", "direction": "DESC"}
	sorted := m.sorted(t, p, nil, byAssignee, 250, false)
	for n, outer := range groupings {
		by, args, want := []string{outer, groupings[(n+7)%len(groupings)]}, vars{}, m.all
		if n%3 == 1 {
			args, want = vars{"order": byAssignee}, sorted
		}
		checkLanes(t, p.Do(`query($order: IssueOrder) { issues(first: 3, orderBy: $order) { `+lanesOf(by...)+` } }`, args).Get("issues"), want, by, fmt.Sprint(by, args))
	}
}

func TestSwimlanesTakeTheSameStatementsHoweverManyTheyAre(t *testing.T) {
	p := newProject(t)
	team, teams := p.field("Team", "MULTI_SELECT", "Red", "Blue")
	swimlanes := func(epics int) (gjson.Result, int64) {
		for range epics {
			epic := p.typed("Epic", "Epic", nil)
			p.fill(3, func(n int) vars {
				return vars{"parentId": epic, "estimate": 0.1, "customFields": []vars{{"fieldId": team, "optionIds": sortedIDs(teams)[:n]}}}
			})
		}
		const query = `query($id: ID!, $team: ID) { board(id: $id) { columns { issues { groups(by: PARENT) { key name estimateSum
			issues(first: 2) { nodes { key isBlocked } pageInfo { endCursor } groups(by: CUSTOM_FIELD, customFieldId: $team) { issues { nodes { key } } } } } } } } }`
		p.Do(query, vars{"id": p.Board, "team": team})
		before := p.DB.Statements()
		return p.Do(query, vars{"id": p.Board, "team": team}).Get("board.columns.0.issues.groups.0"), p.DB.Statements() - before
	}
	_, few := swimlanes(1)
	lane, many := swimlanes(10)
	assert.Equal(t, few, many)
	assert.JSONEq(t, `["Epic", 0.3, ["WEB-2", "WEB-3"], [["WEB-4"], ["WEB-3", "WEB-4"], ["WEB-2"]]]`,
		lane.Get("[name,estimateSum,issues.nodes.#.key,issues.groups.#.issues.nodes.#.key]").Raw)
	rest := p.page(vars{"filter": vars{"parent": in(lane.Get("key").Str)}, "after": lane.Get("issues.pageInfo.endCursor").Str})
	assert.Equal(t, []string{"WEB-4"}, texts(rest.Get("nodes.#.key")))
}

func TestArchivedProjectsAreListedOnlyWhenAskedFor(t *testing.T) {
	p := newProject(t)
	old := p.sibling("OLD")
	p.fill(1, nil)
	old.fill(2, nil)
	p.link("WEB-1", "OLD-1")
	p.do("updateProject", vars{"id": old.ID, "archived": true})
	for _, test := range []struct {
		filter vars
		want   string
	}{
		{nil, "WEB-1"},
		{vars{"space": in(p.Space)}, "WEB-1"},
		{vars{"projectArchived": true}, "OLD-1 OLD-2"},
		{vars{"project": in("old")}, "OLD-1 OLD-2"},
		{vars{"or": []vars{{"id": in("OLD-2")}, {"priority": []string{"NONE"}}}}, "WEB-1 OLD-2"},
		{vars{"not": vars{"id": in("OLD-2")}}, "WEB-1"},
		{vars{"link": vars{"issue": vars{"project": in("OLD", "WEB")}}}, "WEB-1"},
	} {
		got := p.Do(`query($f: IssueFilter) { issues(filter: $f) { totalCount nodes { key } } searchIssues(query: "issue", filter: $f) { nodes { key } } }`, vars{"f": test.filter})
		assert.Equal(t, strings.Fields(test.want), texts(got.Get("issues.nodes.#.key")), test.filter)
		assert.Len(t, strings.Fields(test.want), int(got.Get("issues.totalCount").Int()), test.filter)
		assert.ElementsMatch(t, strings.Fields(test.want), texts(got.Get("searchIssues.nodes.#.key")), test.filter)
	}
	assert.JSONEq(t, `[["OLD-2"], 2, 3, 0]`, p.Do(`{ searchIssues(query: "old-2") { nodes { key } } project(id: "OLD") { issues { totalCount } }
		activity(filter: {kind: [CREATED], createdAt: {isEmpty: false}}) { totalCount } none: activity(filter: {createdAt: {isEmpty: true}}) { totalCount } }`).
		Get("[searchIssues.nodes.#.key,project.issues.totalCount,activity.totalCount,none.totalCount]").Raw)
}

func TestPlanningFiltersKeepToGrantsAndLimits(t *testing.T) {
	p := newProject(t)
	far := p.elsewhere("FAR")
	far.link(far.typed("Epic", "Epic", nil), far.typed("Task", "Task", "FAR-1"))
	const count = `query($f: IssueFilter) { issues(filter: $f) { totalCount } }`
	for _, filter := range []vars{{"space": in(far.Space)}, {"isBlocked": true}, {"link": vars{"direction": "INWARD"}},
		{"ancestor": in(p.issue("FAR-1", "id").Get("id").Str)}, {"id": in(p.issue("FAR-2", "id").Get("id").Str)}} {
		assert.Positive(t, p.Do(count, vars{"f": filter}).Get("issues.totalCount").Int(), filter)
		assert.Zero(t, p.as("mo", access.Admin).Do(count, vars{"f": filter}).Get("issues.totalCount").Int(), filter)
	}
	p.Fails(fault.LimitExceeded, count, vars{"f": vars{"and": slices.Repeat([]vars{{"link": vars{"issue": vars{}}}}, 101)}})
}

func TestTheLastPageIsShortWorkWhereEveryIssueHasAValue(t *testing.T) {
	const issues = 600
	p := newProject(t)
	points, _ := p.field("Points", "NUMBER")
	p.fill(issues, func(n int) vars {
		return vars{"dueDate": "2027-01-01", "startDate": "2027-01-01", "assigneeId": "admin", "statusId": p.Statuses["Done"], "estimate": n,
			"customFields": []vars{{"fieldId": points, "number": n}}}
	})
	for _, order := range []*issue.Order{{Field: "DUE_DATE"}, {Field: "START_DATE"}, {Field: "COMPLETED_AT"}, {Field: "ESTIMATE"},
		{Field: issue.ByAssignee}, {Field: issue.ByCustomField, CustomFieldID: &points}} {
		entries := func(args store.PageArgs) int {
			return p.entriesRead(t, func(tx *store.Tx) error {
				scope, err := query.Everywhere(t.Context(), tx)
				require.NoError(t, err)
				list, err := query.List(t.Context(), tx, scope, nil, order, args)
				require.NoError(t, err)
				_, err = list.Pages(t.Context())
				return err
			})
		}
		assert.Less(t, entries(store.PageArgs{Last: new(5)}), entries(store.PageArgs{First: new(5)})+issues/2, order.Field)
	}
}
