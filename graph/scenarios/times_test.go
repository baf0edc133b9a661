package scenarios

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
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
	assert.Equal(t, entered, p.issue(key, "updatedAt").Get("updatedAt").Str)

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

}

func TestAMistakenCategoryCanBeUndoneWithNothingLost(t *testing.T) {
	p := newProject(t)
	sprint := p.sprint("One")
	p.do("startSprint", vars{"id": sprint})
	for _, path := range [][]string{{"To Do", "In Progress", "Done"}, {"Done"}, {"Done", "In Progress"}, {"In Progress", "To Do", "Cancelled"}} {
		key := p.NewIssue("A", vars{"sprintId": sprint})
		for _, name := range path {
			p.patch(key, vars{"statusId": p.Statuses[name]})
		}
	}
	p.do("completeSprint", vars{"id": sprint})
	long, ago := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2024, 2, 1, 0, 0, 0, 0, time.UTC)
	p.imported("Done", issue.Origin{StartedAt: &long, CompletedAt: &ago})
	const all = "{ issues { nodes { startedAt completedAt updatedAt sprint { id } } } }"
	before := p.Do(all).Raw

	for name, category := range map[string]string{"To Do": "TODO", "In Progress": "STARTED", "Done": "DONE"} {
		for _, mistake := range store.Filter([]string{"TODO", "STARTED", "DONE"}, func(other string) bool { return other != category }) {
			p.do("updateStatus", vars{"id": p.Statuses[name], "category": mistake})
			p.do("updateStatus", vars{"id": p.Statuses[name], "category": category})
			assert.JSONEq(t, before, p.Do(all).Raw, "%s as %s", name, mistake)
		}
	}
	p.do("updateStatus", vars{"id": p.Statuses["In Progress"], "category": "TODO"})
	assert.Equal(t, []string{"", "", "", "", "2024-01-01T00:00:00Z"}, texts(p.Do(all).Get("issues.nodes.#.startedAt")))
}

func (p project) imported(status string, origin issue.Origin) string {
	origin.Imported = true
	made, err := store.Write(p.T.Context(), p.DB, p.Actor, func(tx *store.Tx) (*issue.Issue, error) {
		return issue.Create(p.T.Context(), tx, issue.CreateInput{ProjectID: p.ID, Title: "Old", StatusID: new(p.Statuses[status]), Origin: &origin})
	})
	require.NoError(p.T, err)
	return made.Key
}

func TestALaterStartDoesNotStandInForAnUnknownFirstOne(t *testing.T) {
	p := newProject(t)
	for status, known := range map[string]bool{"Backlog": true, "In Progress": false, "Done": false} {
		key := p.imported(status, issue.Origin{})
		p.patch(key, vars{"statusId": p.Statuses["To Do"]})
		p.patch(key, vars{"statusId": p.Statuses["In Progress"]})
		assert.Equal(t, known, p.issue(key, "startedAt").Get("startedAt").Str != "", status)
	}
}
