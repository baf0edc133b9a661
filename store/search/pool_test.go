package search_test

import (
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

func TestNoConnectionIsHeldWhileTheServiceIsAsked(t *testing.T) {
	p, service := delegate(t, graphtest.New(t).NewProject("WEB"), patience)
	stale := store.Map(make([]int, 2500), func(int) string { return store.NewID().String() })
	service.rank(slices.Concat([]string{idOf(p, p.NewIssue("Low", vars{"priority": "LOW"}))}, stale,
		[]string{idOf(p, p.NewIssue("High", vars{"priority": "HIGH"}))})...)
	reply := service.handler.Load().(func(http.ResponseWriter, *http.Request))
	var calls, held atomic.Int32
	service.set(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(10 * time.Millisecond) // Lets the other root fields begin, if they may.
		calls.Add(1)
		held.Add(p.DB.Stat().AcquiredConns())
		reply(w, r)
	})

	got := p.Do(`query($filter: IssueFilter) { issues { totalCount } ...found project(id: "WEB") { changeCursor } }
		fragment found on Query {
			found: searchIssues(query: "printer", filter: $filter) { source nodes { key } }
			skipped: searchIssues(query: "printer") @skip(if: true) { source } }`, vars{"filter": vars{"priority": []string{"HIGH"}}})
	assert.JSONEq(t, `[2, "SEARCH_SERVICE", ["WEB-2"]]`, got.Get("[issues.totalCount,found.source,found.nodes.#.key]").Raw)
	assert.EqualValues(t, 4, calls.Load())
	assert.Zero(t, held.Load())
}

func TestEachSearchOfAQueryGetsItsOwnHitsAndItsOwnRefusal(t *testing.T) {
	p, service := delegate(t, graphtest.New(t).NewProject("WEB"), patience)
	service.rank(idOf(p, p.NewIssue("Low", vars{"priority": "LOW"})), idOf(p, p.NewIssue("High", vars{"priority": "HIGH"})))
	got := p.Do(`{ one: searchIssues(query: "a", first: 1) { nodes { key } } high: searchIssues(query: "b", filter: {priority: HIGH}) { nodes { key } } }`)
	assert.JSONEq(t, `[["WEB-1"], ["WEB-2"]]`, got.Get("[one.nodes.#.key,high.nodes.#.key]").Raw)

	for _, arguments := range []string{`query: " "`, `query: "a", first: -1`, `query: "a", after: "x"`, `query: "a", filter: {dueDate: {eq: "soon"}}`} {
		p.Fails(fault.InvalidInput, `{ searchIssues(`+arguments+`) { source } }`)
	}
}
