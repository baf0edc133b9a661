package live_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue/rebalance"
)

// writeAtRandom tries one change to a card, which a concurrent one may well have made impossible.
func (b board) writeAtRandom(random *rand.Rand, ids []string, label string) {
	id, other := pick(random, ids), pick(random, ids)
	column := b.Columns[pick(random, slices.Sorted(maps.Keys(b.Columns)))]
	type write struct {
		field string
		input vars
	}
	w := pick(random, []write{
		{"createIssue", vars{"id": id, "projectId": "WEB", "title": "New"}},
		{"moveIssue", vars{"id": id, "columnId": column}},
		{"moveIssue", vars{"id": id, "columnId": column, "afterId": other}},
		{"moveIssue", vars{"id": id, "beforeId": other}},
		{"updateIssue", vars{"id": id, "patch": vars{"title": fmt.Sprint(random.Int())}}},
		{"updateIssue", vars{"id": id, "patch": vars{"parentId": other}}},
		{"updateIssues", vars{"ids": []string{id, other}, "patch": vars{pick(random, []string{"addLabelIds", "removeLabelIds"}): []string{label}}}},
		{"createComment", vars{"issueId": id, "body": "Hello"}},
		{"linkIssues", vars{"sourceId": id, "targetId": other, "typeId": b.LinkTypes["blocks"]}},
		{"deleteIssue", vars{"id": id}},
		{"restoreIssue", vars{"id": id}},
		{"restoreIssue", vars{"id": other}},
		{"transferIssue", vars{"id": id, "projectId": pick(random, []string{"WEB", "WEB", "OPS"})}},
	})
	response := b.Send(graphtest.Mutation(w.field, "__typename"), vars{"input": w.input})
	assert.True(b.T, response.Get("data").Exists() && response.Get("errors.0.extensions.status").Int() < 500, response.Raw)
}

func TestAClientThatReconnectsAtRandomEndsWithTheBoardThatAFreshQueryGives(t *testing.T) {
	here, there := twoServers(t)
	here.NewProjectIn(here.Space, "OPS")
	label := here.Mutate("createLabel", vars{"spaceId": here.Space, "name": "ui"}, "label { id }").Get("label.id").Str
	ids := store.Map(make([]int, 40), func(int) string { return store.NewID().String() })
	for n, id := range ids[:30] {
		here.NewIssue("Old", vars{"id": id, "typeId": here.Types[[]string{"Epic", "Task", "Task"}[n%3]]})
	}

	last, labelled := store.NewID().String(), vars{"label": vars{"in": []string{label}}}
	replicas := []*replica{{first: 250}, {first: 250}, {first: 250, filter: labelled}, {first: 3}}
	var following sync.WaitGroup
	for n, r := range replicas {
		r.last = last
		following.Go(func() { r.follow(rand.New(rand.NewPCG(1, uint64(n))), here, there) })
	}
	write := func(round uint64, meanwhile func()) {
		var writing sync.WaitGroup
		for n, server := range []board{here, there, here, there} {
			random := rand.New(rand.NewPCG(round, uint64(n)))
			writing.Go(func() {
				for range 50 {
					server.writeAtRandom(random, ids, label)
				}
			})
		}
		meanwhile()
		writing.Wait()
	}
	write(2, func() {
		there.exec("UPDATE project_head SET rebalance_due = true")
		assert.NoError(t, rebalance.Run(t.Context(), there.DB))
		here.Mutate("updateLabel", vars{"id": label, "name": "design"}, "__typename")
	})
	// Nothing in this round has a client load again, which would hide a missed change.
	write(3, func() {})
	there.NewIssue("Last", vars{"id": last})
	following.Wait()

	for _, r := range replicas {
		fresh := &replica{first: 250, filter: r.filter, last: last}
		fresh.load(here)
		require.NotEmpty(t, fresh.cards)
		assert.Equal(t, fresh.shown(r.columns), r.shown(r.columns))
	}
}

func TestTwoClientsDragOneCardAndBothStreamsEndOnTheStoredState(t *testing.T) {
	here, there := twoServers(t)
	key := here.NewIssue("A")
	streams := []*graphtest.Socket{here.follow(nil), there.follow(nil)}
	for range 5 {
		here.Mutate("moveIssue", vars{"id": key, "columnId": here.Columns["Backlog"]}, "__typename")
		var dragging sync.WaitGroup
		dragging.Go(func() { here.Mutate("moveIssue", vars{"id": key, "columnId": here.Columns["Done"]}, "__typename") })
		dragging.Go(func() { there.Mutate("moveIssue", vars{"id": key, "columnId": here.Columns["To Do"]}, "__typename") })
		dragging.Wait()

		stored := here.Do(`query($board: ID!) { issue(id: "WEB-1") { key title version rank status { name } }
			board(id: $board) { columns { issues { nodes { key } } } } }`, vars{"board": here.Board})
		assert.JSONEq(t, `["WEB-1"]`, stored.Get("board.columns.#.issues.nodes.#.key|@flatten").Raw)
		end := here.cursor()
		for _, s := range streams {
			change := s.Change()
			for change.Get("cursor").Str != end {
				change = s.Change()
			}
			assert.JSONEq(t, stored.Get("issue").Raw, change.Get("issue").Raw)
		}
	}
}
