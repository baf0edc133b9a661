package scenarios

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
)

// Beneath OR, a filter is answered neither from the table of counts nor by sorting its matches. So the two spellings
// of one filter check each other, and with that the triggers, after every kind of write.
func TestShortcutsAnswerAsReadingTheIssuesDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	one := func(ids ...string) string { return ids[random.IntN(len(ids))] }
	some := func(ids []string) []string {
		return slices.DeleteFunc(slices.Clone(ids), func(string) bool { return random.IntN(3) > 0 })
	}
	maybe := func(ids ...string) any { return []any{nil, one(ids...), one(ids...)}[random.IntN(3)] }
	idsOf := func(byName map[string]string) (ids []string) {
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			ids = append(ids, byName[name])
		}
		return ids
	}

	p := newProject(t)
	app := p.sibling("APP")
	p.do("upsertUser", vars{"subject": "mo", "name": "Mo"})
	labels, sprints, people := []string{p.add("Label", "X"), p.add("Label", "Y"), p.add("Label", "Z")}, []string{p.sprint("One"), p.sprint("Two")}, []string{"mo", "admin"}
	team, teamsByName := p.field("Team", "MULTI_SELECT", "Red", "Green", "Blue")
	size, sizesByName := p.field("Size", "SINGLE_SELECT", "S", "L")
	owner, _ := p.field("Owner", "USER")
	points, _ := p.field("Points", "NUMBER")
	teams, sizes, statuses, types := idsOf(teamsByName), idsOf(sizesByName), idsOf(p.Statuses), idsOf(p.Types)
	priorities := []string{"NONE", "LOW", "URGENT"}
	values := func() []vars {
		return []vars{{"fieldId": team, "optionIds": some(teams)}, {"fieldId": size, "optionId": one(sizes...)}, {"fieldId": owner, "userId": one(people...)},
			{"fieldId": points, "number": random.IntN(5)}}[:random.IntN(5)]
	}
	content := func(labelsAs, valuesAs string) vars {
		return vars{labelsAs: some(labels), valuesAs: values(), "assigneeId": maybe(people...), "sprintId": maybe(sprints...), "priority": one(priorities...),
			"statusId": one(statuses...), "typeId": one(types...), "title": one("red", "green", "blue")}
	}
	keys := p.fill(60, func(int) vars { return content("labelIds", "customFields") })

	writes := []func() (string, vars){
		func() (string, vars) {
			return "updateIssue", vars{"id": one(keys...), "patch": content(one("addLabelIds", "removeLabelIds"), "setCustomFields")}
		},
		func() (string, vars) {
			return "updateIssues", vars{"ids": []string{one(keys...), one(keys...)}, "patch": vars{"clearCustomFieldIds": some([]string{team, size, owner})}}
		},
		func() (string, vars) {
			return "moveIssue", vars{"id": one(keys...), "columnId": one(idsOf(p.Columns)...)}
		},
		func() (string, vars) { return "deleteIssue", vars{"id": one(keys[:10]...)} },
		func() (string, vars) { return "restoreIssue", vars{"id": one(keys[:10]...)} },
		func() (string, vars) {
			return "transferIssue", vars{"id": one(keys[5:20]...), "projectId": one(p.ID, app.ID)}
		},
		func() (string, vars) {
			return "setCustomFieldEnabled", vars{"projectId": app.ID, "fieldId": one(team, size, points), "enabled": random.IntN(2) == 0}
		},
	}
	conditions := []func() vars{
		func() vars { return vars{} },
		func() vars { return vars{"label": in(some(labels)...)} },
		func() vars { return vars{"assignee": in(some(people)...)} },
		func() vars { return vars{"sprint": in(some(sprints)...)} },
		func() vars { return vars{"type": in(some(types)...)} },
		func() vars { return vars{"priority": some(priorities)} },
		func() vars {
			return vars{"customField": vars{"fieldId": points, "number": vars{"gte": random.IntN(5)}}}
		},
		func() vars {
			return vars{"customField": vars{"fieldId": one(points, team), "isEmpty": random.IntN(2) == 0}}
		},
		func() vars { return vars{"text": one("re", "blue")} },
		func() vars {
			return vars{one("label", "assignee", "sprint", "type"): vars{"isEmpty": random.IntN(2) == 0}}
		},
		func() vars { return vars{"customField": vars{"fieldId": team, "option": in(some(teams)...)}} },
		func() vars { return vars{"customField": vars{"fieldId": size, "option": in(some(sizes)...)}} },
		func() vars { return vars{"customField": vars{"fieldId": owner, "user": in(some(people)...)}} },
	}
	companions := []vars{{}, {}, {"status": in(statuses[:4]...)}, {"statusCategory": []string{"STARTED"}}, {"project": in("APP")}, {"label": in(labels[0])}}

	selection := fmt.Sprintf(`{ totalCount nodes { key } pageInfo { hasNextPage } teams: groups(by: CUSTOM_FIELD, customFieldId: %q) { key count }`, team)
	for _, by := range []string{"STATUS", "ASSIGNEE", "PRIORITY", "TYPE", "LABEL", "SPRINT"} {
		selection += fmt.Sprintf(" %s: groups(by: %[1]s) { key count }", by)
	}
	query := fmt.Sprintf(`query($f: IssueFilter, $order: IssueOrder, $first: Int) { issues(filter: $f, orderBy: $order, first: $first) %s }
		searchIssues(query: "e", filter: $f, first: $first) { nodes { key } }
		project(id: "WEB") { sprints { issues(filter: $f) %[1]s } } boards { columns { issues(filter: $f, first: $first) %[1]s } } } } }`, selection)
	orders := []vars{nil, {"field": "TITLE", "direction": "DESC"}, {"field": "CUSTOM_FIELD", "customFieldId": size}}

	done := map[string]bool{}
	for round := range 5 * len(conditions) {
		for range 3 {
			mutation, input := writes[random.IntN(len(writes))]()
			refused := p.Send(graphtest.Mutation(mutation, "__typename"), vars{"input": input}).Get("errors").Exists()
			done[mutation] = done[mutation] || !refused
		}
		if round == 2*len(conditions) {
			p.do("deleteLabel", vars{"id": labels[2], "replacementId": labels[0]})
			p.do("updateCustomField", vars{"id": team, "options": []vars{{"id": teams[1], "name": "Green"}, {"id": teams[2], "name": "Red"}},
				"optionMappings": []vars{{"fromId": teams[0], "toId": teams[2]}}})
			labels, teams = labels[:2], teams[1:]
		}
		filter := vars{"and": []vars{conditions[round%len(conditions)](), companions[random.IntN(len(companions))]}}
		args := vars{"order": orders[random.IntN(len(orders))], "first": []int{1, 3, 50}[random.IntN(3)]}
		require.JSONEq(t, p.Do(query, with(args, "f", vars{"or": []vars{filter}})).Raw, p.Do(query, with(args, "f", filter)).Raw, "%v", filter)
	}
	require.Len(t, done, len(writes))
	require.NotContains(t, slices.Collect(maps.Values(done)), false, done)
}
