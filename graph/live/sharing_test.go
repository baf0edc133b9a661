package live_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/graph/live"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
)

// pageCounter is an extension that counts the pages that views read.
type pageCounter struct{ atomic.Int64 }

func (*pageCounter) ExtensionName() string                   { return "PageCounter" }
func (*pageCounter) Validate(graphql.ExecutableSchema) error { return nil }

func (c *pageCounter) InterceptField(ctx context.Context, next graphql.Resolver) (any, error) {
	if graphql.GetOperationContext(ctx).RawQuery == "" {
		c.Add(1)
	}
	return next(ctx)
}

func TestAThousandSubscribersCostADragOneRead(t *testing.T) {
	const people, tabs, drags = 20, 50, 5
	var pages pageCounter
	b := newBoard(t, func(o *api.Options) { o.Extensions = []graphql.HandlerExtension{&pages} })
	key := b.NewIssue("A")
	after, sockets := b.cursor(), make([]*graphtest.Socket, people)
	for n := range sockets {
		sockets[n] = b.connect(viewer(fmt.Sprint("viewer-", n), b.Space, store.NewID().String()))
		// Other grants, the cursor and how the project is named are no part of the view.
		for tab := range tabs {
			sockets[n].Subscribe(follow, []vars{{"id": b.ID, "after": after}, {"id": "web"}}[tab%2])
		}
		sockets[n].Sync()
	}
	drag := func(n int) {
		column := []string{"Done", "Backlog"}[n%2]
		b.Mutate("moveIssue", vars{"id": key, "columnId": b.Columns[column]}, "__typename")
		for _, s := range sockets {
			for range tabs {
				require.Equal(t, column, s.Change().Get("issue.status.name").Str)
			}
		}
	}
	drag(0)

	pages.Store(0)
	statements, start := b.DB.Statements(), time.Now()
	for n := range drags {
		drag(n + 1)
	}
	statements = b.DB.Statements() - statements

	// A poll can see a commit just before the writer's own signal does, and so cause a second read.
	assert.LessOrEqual(t, pages.Load(), int64(2*drags))
	polls := int64(time.Since(start)/(100*time.Millisecond)) + 1
	assert.LessOrEqual(t, statements, 25*drags+3*polls)
}

func TestCatchingUpReadsAPageAtATime(t *testing.T) {
	b := newBoard(t)
	after := b.cursor()
	b.Mutate("createIssues", vars{"issues": store.Map(make([]int, 250), func(int) vars { return vars{"projectId": b.ID, "title": "A"} })}, "__typename")
	s := b.connect(b.Actor)
	statements := b.DB.Statements()
	s.Subscribe(`subscription($after: String) { projectChanges(projectId: "WEB", after: $after) {
		issue { key description matches(filter: {text: "a"}) customFields { display } } } }`, vars{"after": after})
	for n := range 250 {
		require.Equal(t, fmt.Sprint("WEB-", n+1), s.Change().Get("issue.key").Str)
	}
	assert.Less(t, b.DB.Statements()-statements, int64(150))
}

func TestSubscribersShareNothingAcrossTenantsRolesOrVariables(t *testing.T) {
	b := newBoard(t)
	// Another tenant has the same space and key.
	stranger := access.System("globex")
	stranger.Subject = "admin"
	twin := *b.Project
	twin.Client = b.As(stranger)
	twin.ID = twin.Mutate("createProject", vars{"spaceId": b.Space, "key": "WEB", "name": "Twin"}, "project { id }").Get("project.id").Str

	const query = `subscription($filter: IssueFilter) { projectChanges(projectId: "WEB") { issue { ...Card } } }
		fragment Card on Issue { title matches(filter: $filter) project { space { viewerRole } } }`
	cases := []struct {
		actor      *access.Actor
		text, want string
	}{
		{b.Actor, "ours", `["Ours", true, "ADMIN"]`},
		{stranger, "ours", `["Theirs", false, "ADMIN"]`},
		{viewer("one", b.Space), "ours", `["Ours", true, "VIEWER"]`},
		{viewer("one", b.Space), "other", `["Ours", false, "VIEWER"]`},
	}
	var sockets []*graphtest.Socket
	for _, c := range cases {
		s := b.connect(c.actor)
		s.Subscribe(query, vars{"filter": vars{"text": c.text}})
		s.Sync()
		sockets = append(sockets, s)
	}
	b.NewIssue("Ours")
	twin.NewIssue("Theirs")
	for n, c := range cases {
		assert.JSONEq(t, c.want, sockets[n].Change().Get("issue.[title,matches,project.space.viewerRole]").Raw)
	}
}

func TestALateSubscriberGetsIssuesAsTheyAreNow(t *testing.T) {
	b := newBoard(t)
	after, early := b.cursor(), b.follow(nil)
	key := b.NewIssue("Then")
	assert.Equal(t, "Then", early.Change().Get("issue.title").Str)
	b.rename(key, "Now")
	early.Change()
	assert.Equal(t, "Now", b.follow(after).Change().Get("issue.title").Str)
}

func TestACallerHasALimitOfSubscriptionsAndGetsThemBack(t *testing.T) {
	b := newBoard(t)
	s := b.connect(b.Actor)
	var last string
	for range live.MaxSubscriptions {
		last = s.Subscribe(follow, vars{"id": b.ID})
	}
	s.Sync()
	other := b.connect(b.Actor)
	other.Subscribe(follow, vars{"id": b.ID})
	other.Fails(fault.LimitExceeded)

	colleague := b.connect(viewer("colleague", b.Space))
	colleague.Subscribe(follow, vars{"id": b.ID})
	colleague.Sync()

	s.Send(vars{"type": "complete", "id": last})
	s.Sync()
	// This one has a change to get, and so an answer either way.
	start := change.Cursor{ProjectID: store.ParseID(b.ID)}.String()
	require.Eventually(t, func() bool {
		other.Subscribe(follow, vars{"id": b.ID, "after": start})
		message, err := other.Read()
		return err == nil && message.Get("type").Str == "next"
	}, time.Minute, time.Millisecond)
}

func TestASlowSubscriberIsDroppedHoldsNobodyUpAndResumes(t *testing.T) {
	b := newBoard(t, func(o *api.Options) { o.Streams.WriteTimeout = 2 * time.Second })
	key := b.NewIssue("A", vars{"description": strings.Repeat("x", store.MaxText)})
	const query = `subscription($after: String) { projectChanges(projectId: "WEB", after: $after) { cursor issue { description } } }`
	subscribe := func(after string) *graphtest.Socket {
		s := b.connect(b.Actor)
		s.Subscribe(query, vars{"after": after})
		return s
	}
	after := b.cursor()
	slow, quick := subscribe(after), subscribe(after)

	// Far more than the buffers of a connection hold.
	want := make([]string, 80)
	for n := range want {
		b.rename(key, fmt.Sprint(n))
		want[n] = quick.Change().Get("cursor").Str
	}
	require.Eventually(t, func() bool { return b.DB.Stat().AcquiredConns() == 0 }, time.Minute, time.Millisecond)
	// Writing to a socket that the server has closed fails, and takes nothing out of its buffers.
	require.Eventually(t, func() bool {
		return slow.Conn.Write(t.Context(), websocket.MessageText, []byte(`{"type":"pong"}`)) != nil
	}, time.Minute, 50*time.Millisecond)

	var got []string
	for message, err := slow.Read(); err == nil; message, err = slow.Read() {
		after = message.Get("payload.data.projectChanges.cursor").Str
		got = append(got, after)
	}
	require.Less(t, len(got), len(want))
	for resumed := subscribe(after); len(got) < len(want); {
		got = append(got, resumed.Change().Get("cursor").Str)
	}
	assert.Equal(t, want, got)
}
