package broker_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/server/broker"
	"github.com/docket/docket/server/broker/brokertest"
	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/outbox"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

type vars = servertest.Vars

// stream is writers that go on through any failure, against whichever server is current.
type stream struct {
	client    atomic.Pointer[servertest.Client]
	succeeded atomic.Int64
}

// write takes issue after issue through its life, with one write that rolls back.
func (s *stream) write(ctx context.Context) {
	for ctx.Err() == nil {
		id := store.NewID().String()
		for _, step := range []struct {
			mutation string
			input    vars
		}{
			{"createIssue", vars{"id": id, "projectId": "WEB", "title": "Made"}},
			{"updateIssue", vars{"id": id, "patch": vars{"title": "Edited"}}},
			{"createIssues", vars{"issues": []vars{{"projectId": "WEB", "title": "Rolled back"}, {"projectId": "WEB", "title": ""}}}},
			{"moveIssue", vars{"id": id, "beforeId": "WEB-1"}},
			{"createComment", vars{"issueId": id, "body": "A comment"}},
			{"deleteIssue", vars{"id": id}},
		} {
			// A write that is under way finishes, so that none commits after the stream has stopped.
			answer, err := s.client.Load().Post(context.WithoutCancel(ctx), graphtest.Mutation(step.mutation, "__typename"), vars{"input": step.input})
			if err == nil && answer.Code() == "" {
				s.succeeded.Add(1)
			}
			time.Sleep(20 * time.Millisecond) // Leaves a restarting broker some of the processor.
		}
	}
}

func (s *stream) awaitWrites(t *testing.T) {
	t.Helper()
	goal := s.succeeded.Load() + 40
	servertest.Eventually(t, "writes to succeed", func() bool { return s.succeeded.Load() >= goal })
}

func waiting(t *testing.T, db *store.DB) int64 {
	t.Helper()
	backlog, err := outbox.Waiting(t.Context(), db)
	require.NoError(t, err)
	return backlog.Messages
}

// The broker and the server are each killed in the middle of a stream of writes. The outage is that of makeplane/plane#6746.
func TestEveryCommittedChangeArrivesThroughCrashes(t *testing.T) {
	t.Parallel()
	mq, url := brokertest.Start(t), storetest.URL(t)
	mq.Bind(t, "everything", "#", nil)
	db := storetest.Open(t, url)
	service := httptest.NewServer(http.NotFoundHandler()) // Naming one has its queue declared.
	defer service.Close()
	var writers stream
	serve := func() *servertest.Process {
		server := servertest.Spawn(t, "--database-url", url, "--amqp-url", mq.URL, "--search-url", service.URL)
		writers.client.Store(server.As(t, servertest.Admin("acme")))
		return server
	}
	drained := func() { servertest.Eventually(t, "the outbox to drain", func() bool { return waiting(t, db) == 0 }) }

	server := serve()
	writers.client.Load().Must(graphtest.Mutation("createProject", "__typename"),
		vars{"input": vars{"spaceId": store.NewID(), "key": "WEB", "name": "Web"}})
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	for range 4 {
		running.Go(func() { writers.write(ctx) })
	}

	for range 3 {
		writers.awaitWrites(t)
		server.Kill()
		server = serve()
	}
	writers.awaitWrites(t)

	mq.Kill()
	writers.awaitWrites(t)
	// A server also starts, is ready and takes writes with the broker away.
	second := serve()
	for _, s := range []*servertest.Process{server, second} {
		status, _ := s.Get(t, "/readyz")
		assert.Equal(t, http.StatusOK, status)
	}
	writers.awaitWrites(t)
	require.Positive(t, waiting(t, db))

	require.NoError(t, mq.Start(t.Context()))
	writers.awaitWrites(t)
	stop()
	running.Wait()
	drained()

	logged := changeLog(t, db)
	require.GreaterOrEqual(t, int64(len(logged)), writers.succeeded.Load()/2)
	assert.ElementsMatch(t, logged, arrived(t, mq, "everything"))
	indexed := store.Filter(logged, func(c change) bool { return c.Kind != "ISSUE_MOVED" })
	assert.ElementsMatch(t, indexed, arrived(t, mq, broker.SearchQueue))
}

type change struct {
	Kind    string
	IssueID string
}

func changeLog(t *testing.T, db *store.DB) []change {
	t.Helper()
	rows, err := store.AcrossTenants(t.Context(), db, func(tx *store.Tx) ([]*change, error) {
		return store.All[change](t.Context(), tx, store.SQL("SELECT kind, issue_id::text FROM change WHERE issue_id IS NOT NULL"))
	})
	require.NoError(t, err)
	return store.Map(rows, store.Deref)
}

// arrived returns one change for each message id in a queue, and requires that repeats are exact.
func arrived(t *testing.T, mq *brokertest.Broker, queue string) (changes []change) {
	t.Helper()
	kinds := map[outbox.Key]string{
		outbox.IssueCreated: "ISSUE_CREATED", outbox.IssueUpdated: "ISSUE_UPDATED", outbox.IssueReordered: "ISSUE_MOVED",
		outbox.CommentCreated: "COMMENTS_CHANGED", outbox.IssueDeleted: "ISSUE_DELETED",
	}
	bodies := map[string]string{}
	for _, delivery := range mq.Drain(t, queue) {
		body := string(delivery.Body)
		require.NotContains(t, body, "Rolled back")
		if first, repeat := bodies[delivery.MessageId]; repeat {
			require.Equal(t, first, body)
		} else if id := gjson.Get(body, "issueId"); id.Exists() {
			changes = append(changes, change{kinds[outbox.Key(delivery.RoutingKey)], id.Str})
		}
		bodies[delivery.MessageId] = body
	}
	return changes
}
