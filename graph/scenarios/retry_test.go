package scenarios

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/idempotency"
	"github.com/docket/docket/store/storetest"
)

const createOne = `mutation($title: String! = "Once") { createIssue(input: {projectId: "WEB", title: $title}) { issue { key } } }`

// keyed returns a client whose requests carry an idempotency key.
func keyed(c *graphtest.Client, key string) *graphtest.Client {
	with := *c
	with.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Idempotency-Key", key)
		c.Handler.ServeHTTP(w, r)
	})
	return &with
}

func errorCode(response gjson.Result) fault.Code {
	return fault.Code(response.Get("errors.0.extensions.code").Str)
}

func TestAKeyCommitsOnceAcrossServers(t *testing.T) {
	p, there := onTwoServers(t)
	var mu sync.Mutex
	codes := map[fault.Code]int{}
	inParallel(12, func(n int) {
		response := keyed([]*graphtest.Client{p.Client, there}[n%2], "k").Send(createOne)
		mu.Lock()
		defer mu.Unlock()
		codes[errorCode(response)]++
	})
	assert.Equal(t, map[fault.Code]int{"": 1, fault.AlreadyApplied: 11}, codes)
	assert.EqualValues(t, 409, keyed(there, "k").Fails(fault.AlreadyApplied, createOne).Get("extensions.status").Int())
	keyed(there, "k").Fails(fault.InvalidInput, createOne, vars{"title": "Another"})
	keyed(there, "k").Refused(fault.InvalidInput, "deleteIssue", vars{"id": "WEB-1"})
	keyed(there, "k").Do(`{ viewer { id } }`)
	assert.Equal(t, []string{"Once"}, p.titles(nil))

	keyed(p.as("ana", access.Member), "k").Do(createOne)
	keyed(p.inAnotherTenant().Client, "k").Do(createOne)
	for _, key := range []string{"", strings.Repeat("k", idempotency.MaxKeyLength+1)} {
		keyed(p.Client, key).Fails(fault.InvalidInput, createOne)
	}
}

func TestARepeatRunsOnlyTheFieldsThatDidNotCommit(t *testing.T) {
	p := newProject(t)
	p.NewIssue("Doomed")
	const two = `mutation { a: deleteIssue(input: {id: "WEB-1"}) { __typename } b: createComment(input: {issueId: "WEB-2", body: "Hi"}) { __typename } }`
	failures := func() string {
		return keyed(p.Client, "k").Send(two).Get("errors.#.[path.0,extensions.code,extensions.maybeApplied]").Raw
	}
	assert.JSONEq(t, `[["b", "NOT_FOUND"]]`, failures())
	p.NewIssue("Late")
	assert.JSONEq(t, `[["a", "ALREADY_APPLIED"]]`, failures())
	assert.JSONEq(t, `[["a", "ALREADY_APPLIED"], ["b", "ALREADY_APPLIED"]]`, failures())
	assert.EqualValues(t, 1, p.issue("WEB-2", "comments { totalCount }").Get("comments.totalCount").Int())
}

func TestAKeyLastsADay(t *testing.T) {
	p := newProject(t)
	age := func(by string) {
		require.NoError(t, p.sql("UPDATE idempotency_key SET expires_at = expires_at - interval '"+by+"'"))
	}
	keyed(p.Client, "k").Do(createOne)
	keyed(p.Client, "other").Do(createOne)
	age("23 hours 50 minutes")
	require.NoError(t, idempotency.Prune(t.Context(), p.DB))
	keyed(p.Client, "k").Fails(fault.AlreadyApplied, createOne)
	age("10 minutes")
	keyed(p.Client, "k").Do(createOne, vars{"title": "Another"})

	require.NoError(t, idempotency.Prune(t.Context(), p.DB))
	kept, err := store.AcrossTenants(t.Context(), p.DB, func(tx *store.Tx) (int, error) {
		return store.Value[int](t.Context(), tx, store.SQL("SELECT count(*) FROM idempotency_key"))
	})
	require.NoError(t, err)
	assert.Equal(t, 1, kept)
}

func TestAKeyCoversAFilesContent(t *testing.T) {
	p := newProject(t)
	issue, c := p.NewIssue("A"), keyed(p.Client, "k")
	assert.Contains(t, upload(c, issue, "a.txt", []byte("one")).Raw, `"size":3`)
	assert.Equal(t, fault.AlreadyApplied, errorCode(upload(c, issue, "a.txt", []byte("one"))))
	assert.Equal(t, fault.InvalidInput, errorCode(upload(c, issue, "a.txt", []byte("two"))))
	assert.Len(t, p.issue(issue, "attachments { id }").Get("attachments").Array(), 1)
}

func TestASocketsOperationTakesItsKeyInExtensions(t *testing.T) {
	p := newProject(t)
	socket := graphtest.Connect(t, keyed(p.Client, "of the whole socket").Listen(), p.Authorization())
	send := func(extensions vars) fault.Code {
		socket.Send(vars{"type": "subscribe", "id": "1", "payload": vars{"query": createOne, "extensions": extensions}})
		defer socket.Expect("complete")
		return errorCode(socket.Expect("next").Get("payload"))
	}
	assert.Equal(t, []fault.Code{"", "", "", fault.AlreadyApplied},
		[]fault.Code{send(nil), send(nil), send(vars{"idempotencyKey": "k"}), send(vars{"idempotencyKey": "k"})})
	keyed(p.Client, "k").Fails(fault.AlreadyApplied, createOne)
}

func TestADragTakesTwoRoundTripsWithOrWithoutAKey(t *testing.T) {
	p := newProject(t)
	drag := func(c *graphtest.Client) int64 {
		id := p.issue(p.NewIssue("A"), "id").Get("id").Str
		before := p.DB.RoundTrips()
		c.Mutate("moveIssue", vars{"id": id, "columnId": p.Columns["Done"]}, "issue { rank }")
		return p.DB.RoundTrips() - before
	}
	drag(p.Client) // It fills the caches.
	assert.Equal(t, []int64{2, 2}, []int64{drag(p.Client), drag(keyed(p.Client, "k"))})
}

// lossy is a connection to PostgreSQL that breaks, once, in place of the next answer that holds a text.
type lossy struct {
	net.Conn
	at *atomic.Value
}

func (c lossy) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	if text := c.at.Load().(string); text != "" && bytes.Contains(b[:n], []byte(text)) && c.at.CompareAndSwap(text, "") {
		return 0, io.ErrUnexpectedEOF
	}
	return n, err
}

func TestAnErrorSaysWhenTheWriteMayHaveLanded(t *testing.T) {
	t.Parallel()
	var breakAt atomic.Value
	breakAt.Store("")
	db, err := store.Open(t.Context(), storetest.URL(t), func(config *pgxpool.Config) {
		dial := config.ConnConfig.DialFunc
		config.ConnConfig.TLSConfig = nil
		config.ConnConfig.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			return lossy{conn, &breakAt}, err
		}
	})
	require.NoError(t, err)
	t.Cleanup(db.Close)
	p := project{graphtest.On(t, db).NewProject("WEB")}

	const create = `mutation($title: String!) { createIssue(input: {projectId: "WEB", title: $title}) { issue { comments { totalCount } } } }`
	for _, c := range []struct {
		name, breakAt string
		landed        bool
	}{{"before the commit", "BEGIN\x00", false}, {"at the commit", "COMMIT\x00", true}, {"in the payload", "count\x00", true}} {
		client, title := keyed(p.Client, c.name), vars{"title": c.name}
		breakAt.Store(c.breakAt)
		assert.Equal(t, c.landed, client.Fails(fault.Unavailable, create, title).Get("extensions.maybeApplied").Bool(), c.name)
		assert.Equal(t, c.landed, errorCode(client.Send(create, title)) == fault.AlreadyApplied, c.name)
	}
	assert.Len(t, p.titles(nil), 3)
}
