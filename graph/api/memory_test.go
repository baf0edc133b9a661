package api_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var longText = strings.Repeat("x", 250_000)

func get(query string) *http.Request {
	return httptest.NewRequest(http.MethodGet, "/graphql?query="+url.QueryEscape(query), nil)
}

// fill takes all that large requests may use, until the function that it returns is called.
func (p *pressed) fill() func() {
	_, account := p.memory.Open(p.T.Context())
	require.NoError(p.T, account.Wait(p.T.Context(), budgetSize-budgetSize/8))
	return account.Close
}

func TestNestedListsDrawOnTheBudgetByTheirRealLength(t *testing.T) {
	p := newPressed(t)
	const issues = 12
	for i := 1; i <= issues; i++ {
		key := p.NewIssue("Linked")
		for j := 1; j < i; j++ {
			p.Mutate("linkIssues", vars{"typeId": p.LinkTypes["blocks"], "sourceId": key, "targetId": fmt.Sprint("WEB-", j)}, "__typename")
		}
	}
	nested := func(depth int) string {
		return `{ issue(id: "WEB-1") { ` + strings.Repeat("links { issue { ", depth) + "key" + strings.Repeat(" } }", depth) + " } }"
	}
	assert.Equal(t, 11*11*11*11, strings.Count(p.Do(nested(4)).Raw, "WEB-"))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	assert.Contains(t, p.Fails(fault.LimitExceeded, nested(8)).Raw, "memory budget")
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(2*budgetSize), "garbage included")

	for range 8 {
		p.running.Go(func() { assert.Equal(t, "LIMIT_EXCEEDED", p.Send(nested(8)).Get("errors.0.extensions.code").Str) })
	}
	p.servesOthers()
	p.running.Wait()
}

func TestLargePagesTakeTurnsAndHoldTheirAnswersUntilTheyAreTaken(t *testing.T) {
	p := newPressed(t)
	const issues, clients = 40, 12
	for range issues {
		p.NewIssue("Long", vars{"description": longText})
	}
	before := liveHeap()
	var answers []*slowClient
	for range clients {
		answers = append(answers, p.serve(p.Handler, get(`{ issues { nodes { description } } }`)))
	}
	p.await(clients - 1) // One has the turn.
	assert.Positive(t, p.memory.Stat().Waiting)
	assert.GreaterOrEqual(t, p.memory.Stat().Used, int(p.stalled.Load())*issues*len(longText))
	assert.Less(t, liveHeap()-before, budgetSize+heapSlack)
	p.servesOthers()

	p.resume()
	for _, answer := range answers {
		assert.Greater(t, answer.taken, issues*len(longText), answer.Body)
	}
}

func TestSubscribersThatDoNotReadHoldASmallPageEach(t *testing.T) {
	p := newPressed(t)
	const subscribers, changes = 30, 100
	key := p.NewIssue("Long", vars{"description": longText})
	after := p.Do(`{ project(id: "WEB") { changeCursor } }`).Get("project.changeCursor").Str
	for i := range changes {
		p.Mutate("createComment", vars{"issueId": key, "body": fmt.Sprint(i)}, "__typename")
	}
	follow := func(alias int) string {
		return fmt.Sprintf(`subscription { projectChanges(projectId: "WEB", after: %q) { issue { a%d: description } } }`, after, alias)
	}
	before := liveHeap()
	for i := range subscribers {
		r := get(follow(i)).WithContext(p.streams)
		r.Header.Set("Accept", "text/event-stream")
		p.serve(p.Handler, r)
	}
	p.await(subscribers)
	used := p.memory.Stat().Used
	assert.Greater(t, used, subscribers*len(longText))
	assert.Less(t, used, subscribers*p.memory.Small())
	assert.Less(t, liveHeap()-before, used+heapSlack)
	p.servesOthers()

	reader := graphtest.Connect(t, p.Listen(), p.Authorization())
	reader.Subscribe(follow(0), nil)
	for range changes {
		require.Len(t, reader.Change().Get("issue.a0").Str, len(longText))
	}
}

func TestABodyHoldsNoMemoryUntilItHasArrivedAndHasItsTurn(t *testing.T) {
	p := newPressed(t)
	const clients = 10
	padding := strings.Repeat(" ", 4<<20)
	before := liveHeap()
	var answers []*slowClient
	for range clients {
		r := httptest.NewRequest(http.MethodPost, "/graphql",
			io.MultiReader(strings.NewReader(padding), pause{p}, strings.NewReader(`{"query": "{ __typename }"}`)))
		r.Header.Set("Content-Type", "application/json")
		answers = append(answers, p.serve(p.Handler, r))
	}
	p.await(clients)
	assert.Less(t, liveHeap()-before, heapSlack)

	p.resume()
	assert.Greater(t, p.memory.Stat().Peak, len(padding))
	for _, answer := range answers {
		assert.JSONEq(t, `{"data": {"__typename": "Query"}}`, answer.Body.String())
	}
}

func TestALargeSocketMessageWaitsForRoom(t *testing.T) {
	p := newPressed(t)
	socket := graphtest.Connect(t, p.Listen(), p.Authorization())
	free := p.fill()
	socket.Subscribe(`{ __typename }`, nil)
	socket.Expect("next")
	socket.Expect("complete")

	for range 2 { // The first has the turn.
		other := graphtest.Connect(t, p.Listen(), p.Authorization())
		other.Subscribe(`{ __typename }`, vars{"padding": strings.Repeat(longText, 4)})
		socket = other
	}
	p.await(1)
	free()
	assert.Equal(t, "Query", socket.Expect("next").Get("payload.data.__typename").Str)
}

func TestAPayloadWithNoRoomIsRefusedAndTheChangeStays(t *testing.T) {
	p := newPressed(t)
	for range 8 {
		p.NewIssue("Long", vars{"description": longText})
	}
	defer p.fill()()
	refusal := p.Fails(fault.Unavailable, `mutation { createIssue(input: {projectId: "WEB", title: "Saved"}) {
		issue { project { issues { nodes { description } } } } } }`)
	assert.Contains(t, refusal.Get("message").Str, "memory budget")
	assert.True(t, refusal.Get("extensions.maybeApplied").Bool())
	assert.Equal(t, "Saved", p.Do(`{ issue(id: "WEB-9") { title } }`).Get("issue.title").Str)
}

func TestAQueryWhoseTurnDoesNotComeIsRefusedWithTheReason(t *testing.T) {
	p := newPressed(t)
	for range 8 {
		p.NewIssue("Long", vars{"description": longText})
	}
	defer p.fill()()
	// The queue is full for a tenant once its requests there hold their part of the budget.
	for i := range 2 {
		_, queued := p.memory.Open(access.WithActor(t.Context(), p.Actor))
		defer queued.Close()
		queued.Settle(budgetSize / 64)
		p.running.Go(func() { queued.InTurn(p.streams, p.stall) })
		p.await(i + 1)
	}
	assert.Equal(t, budget.ErrShort.Message, p.Fails(fault.Unavailable, `{ issues { nodes { description } } }`).Get("message").Str)
}

func TestAnIdleConnectionKeepsNothingOfItsLastRequest(t *testing.T) {
	p := newPressed(t)
	const issues = 20
	for range issues {
		p.NewIssue("Long", vars{"description": longText})
	}
	before := liveHeap()
	answer := p.serve(p.Handler, get(`{ issues { nodes { description } } }`))
	p.resume()
	assert.Greater(t, answer.taken, issues*len(longText))
	servertest.Eventually(t, "the rows to be collected", func() bool { return liveHeap()-before < issues*len(longText)/2 })
}
