package scenarios

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestStartAndCompletionFollowTheHistory(t *testing.T) {
	p := newProject(t)
	names := slices.Sorted(maps.Keys(p.Statuses))
	categories := map[string]string{"In Progress": "started", "Code Review": "started", "QA Review": "started", "Done": "closed", "Cancelled": "closed"}
	rapid.Check(t, func(rt *rapid.T) {
		path := rapid.SliceOfN(rapid.SampledFrom(names), 1, 5).Draw(rt, "path")
		key := p.NewIssue("A", vars{"statusId": p.Statuses[path[0]]})
		for _, name := range path[1:] {
			p.patch(key, vars{"statusId": p.Statuses[name]})
		}

		got := p.issue(key, "startedAt completedAt activity { nodes { createdAt } }")
		var started, completed string
		for n, name := range slices.Compact(path) {
			at := got.Get("activity.nodes").Array()[n].Get("createdAt").Str
			if categories[name] == "started" && started == "" {
				started = at
			}
			if categories[name] != "closed" {
				completed = ""
			} else if completed == "" {
				completed = at
			}
		}
		require.Equal(rt, []string{started, completed}, []string{got.Get("startedAt").Str, got.Get("completedAt").Str})
	})
}

func TestAStatusThatIsReplacedOrRecategorizedReachesItsIssuesTimes(t *testing.T) {
	p := newProject(t)
	key, todo := p.NewIssue("A"), p.Statuses["To Do"]
	p.patch(key, vars{"statusId": todo})
	entered := p.issue(key, "updatedAt").Get("updatedAt").Str
	times := func() []string {
		return texts(p.issue(key, "startedAt completedAt version").Get("[startedAt,completedAt,version]"))
	}

	p.do("updateStatus", vars{"id": todo, "category": "DONE"})
	assert.Equal(t, []string{"", entered, "3"}, times())
	p.do("updateStatus", vars{"id": todo, "category": "CANCELLED"})
	assert.Equal(t, []string{"", entered, "3"}, times())
	p.do("updateStatus", vars{"id": todo, "category": "STARTED"})
	assert.Equal(t, []string{entered, "", "4"}, times())

	p.do("updateBoard", vars{"id": p.Board, "columns": []vars{{"name": "Done", "statusIds": []string{p.Statuses["Done"]}, "primaryStatusId": p.Statuses["Done"]}}})
	p.do("deleteStatus", vars{"id": todo, "replacementId": p.Statuses["Done"]})
	assert.Equal(t, []string{entered, p.issue(key, "updatedAt").Get("updatedAt").Str, "5"}, times())
}

func TestASprintKnowsWhenItRanAndLetsAReopenedIssueGo(t *testing.T) {
	p := newProject(t)
	sprint, next := p.sprint("One"), p.sprint("Two")
	keys := p.fill(5, func(int) vars { return vars{"sprintId": sprint, "statusId": p.Statuses["Done"]} })
	const times = "sprint { startedAt completedAt }"
	started := p.Mutate("startSprint", vars{"id": sprint}, times).Get("sprint")
	require.NotEmpty(t, started.Get("startedAt").Str)
	assert.Equal(t, "null", started.Get("completedAt").Raw)
	assert.Equal(t, started.Raw, p.Mutate("startSprint", vars{"id": sprint}, times).Get("sprint").Raw)
	completed := p.Mutate("completeSprint", vars{"id": sprint}, times).Get("sprint")
	assert.Equal(t, started.Get("startedAt").Str, completed.Get("startedAt").Str)
	assert.True(t, completed.Get("completedAt").Time().After(started.Get("startedAt").Time()))

	p.do("moveIssue", vars{"id": keys[0], "columnId": p.Columns["To Do"]})
	p.patch(keys[1], vars{"statusId": p.Statuses["To Do"], "sprintId": sprint}) // As a form sends it.
	p.patch(keys[2], vars{"statusId": p.Statuses["To Do"], "sprintId": next})
	p.patch(keys[3], vars{"statusId": p.Statuses["Cancelled"]})
	inSprint := func(filter vars) []string { return p.walk("key", 10, vars{"filter": vars{"sprint": filter}}) }
	assert.Equal(t, keys[:2], inSprint(vars{"isEmpty": true}))
	assert.Equal(t, keys[2:3], inSprint(in(next)))
	assert.Equal(t, keys[3:], inSprint(in(sprint)))
	assert.Equal(t, []string{"STATUS_CHANGED : Done > To Do", "FIELD_CHANGED Sprint: One > "}, p.history(keys[0])[1:])

	p.do("updateStatus", vars{"id": p.Statuses["Done"], "category": "STARTED"})
	assert.Equal(t, keys[3:4], inSprint(in(sprint)))
}
