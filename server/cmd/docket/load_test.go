package main

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/server/servertest"
)

const (
	createIssue = `mutation ($id: ID) { made: createIssue(input: {id: $id, projectId: "WEB", title: "Under load"}) { issue { id key version } } }`
	dragIssue   = `mutation ($id: ID!, $column: ID!) { made: moveIssue(input: {id: $id, columnId: $column, afterId: "WEB-1"}) { issue { id key version } } }`
	noAnswer    = "no answer"
)

// load creates and drags issues from several clients at once, and remembers what it was told.
type load struct {
	columns []string

	mu       sync.Mutex
	answers  int
	promised map[string]gjson.Result // The last acknowledged state of each issue.
	doubtful []string                // Ids whose creation failed or went unanswered.
	failures map[string]int          // By code.
}

func newLoad(columns []string) *load {
	return &load{columns: columns, promised: map[string]gjson.Result{}, failures: map[string]int{}}
}

// start runs the load on the servers until stop is called.
func (l *load) start(t *testing.T, servers ...*servertest.Process) (stop func()) {
	t.Helper()
	running, cancel := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	for i := range 4 {
		api, random := admin(t, servers[i%len(servers)]), rand.New(rand.NewPCG(1, uint64(i)))
		clients.Go(func() {
			for running.Err() == nil {
				id := uuid.NewString()
				if l.send(t.Context(), api, createIssue, vars{"id": id}) {
					l.send(t.Context(), api, dragIssue, vars{"id": id, "column": l.columns[random.IntN(len(l.columns))]})
					continue
				}
				l.mu.Lock()
				l.doubtful = append(l.doubtful, id)
				l.mu.Unlock()
				time.Sleep(50 * time.Millisecond)
			}
		})
	}
	stop = func() { cancel(); clients.Wait() }
	t.Cleanup(stop)
	return stop
}

func (l *load) send(ctx context.Context, api *servertest.Client, mutation string, input vars) bool {
	answer, err := api.Post(ctx, mutation, input)
	l.mu.Lock()
	defer l.mu.Unlock()
	switch issue := answer.Get("data.made.issue"); {
	case err != nil:
		l.failures[noAnswer]++
	case !issue.IsObject():
		l.failures[answer.Code()]++
	default:
		l.answers++
		l.promised[issue.Get("id").String()] = issue
		return true
	}
	return false
}

// awaitWrites returns once n more writes have been acknowledged.
func (l *load) awaitWrites(t *testing.T, n int) {
	t.Helper()
	goal := -1
	servertest.Eventually(t, "writes to succeed", func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		if goal < 0 {
			goal = l.answers + n
		}
		return l.answers >= goal
	})
}

// check retries what was in doubt, as a client would, and then requires that nothing was lost or doubled.
// before is how many issues there were before the load, and only the given failures may have occurred.
func (l *load) check(t *testing.T, api *servertest.Client, before int, failures ...string) {
	t.Helper()
	assert.Subset(t, failures, slices.Collect(maps.Keys(l.failures)), "%v", l.failures)
	for _, id := range l.doubtful {
		l.promised[id] = api.Must(createIssue, vars{"id": id}).Get("made.issue")
	}
	issues := requireConsistent(t, api)
	require.Len(t, issues, before+len(l.promised))
	for _, issue := range issues {
		if promised, ok := l.promised[issue.Get("id").String()]; ok {
			require.Equal(t, promised.Get("key").String(), issue.Get("key").String())
			require.GreaterOrEqual(t, issue.Get("version").Int(), promised.Get("version").Int())
		}
	}
}

// requireConsistent requires distinct keys and ranks and exact counts, and returns the issues in rank order.
func requireConsistent(t *testing.T, api *servertest.Client) []gjson.Result {
	t.Helper()
	issues := allIssues(api)
	for _, field := range []string{"id", "key", "rank"} {
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(texts(issues, field)))), len(issues), "distinct values of %s", field)
	}
	inStatus := map[string]int64{}
	for _, status := range texts(issues, "status.id") {
		inStatus[status]++
	}
	project := api.Must(`{ project(id: "WEB") {
		issues(first: 0) { totalCount } boards { columns { statuses { id } issues(first: 0) { totalCount } } }
	} }`, nil).Get("project")
	require.EqualValues(t, len(issues), project.Get("issues.totalCount").Int())
	for _, column := range project.Get("boards.0.columns").Array() {
		var cards int64
		for _, status := range texts(column.Get("statuses").Array(), "id") {
			cards += inStatus[status]
		}
		require.Equal(t, cards, column.Get("issues.totalCount").Int())
	}
	return issues
}

func (l *load) failed(code string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failures[code]
}
