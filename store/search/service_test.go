package search_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/graph"
	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/server/spectest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/search"
)

const patience = time.Minute

// fake is a search service whose behaviour a test can change.
type fake struct {
	handler atomic.Value
	// body and authorization are those of the last request.
	body, authorization atomic.Value
}

func (f *fake) set(handler func(w http.ResponseWriter, r *http.Request)) { f.handler.Store(handler) }

// rank has the service answer these hits to any query.
func (f *fake) rank(ids ...string) {
	f.set(func(w http.ResponseWriter, _ *http.Request) {
		request := gjson.ParseBytes(f.body.Load().([]byte))
		from := min(int(request.Get("offset").Int()), len(ids))
		to := min(from+int(request.Get("limit").Int()), len(ids))
		hits := store.Map(ids[from:to], func(id string) vars { return vars{"issueId": id} })
		_ = json.NewEncoder(w).Encode(vars{"hits": hits, "hasMore": to < len(ids)})
	})
}

// delegate returns a client of another API on the same database, which delegates to a fake.
func delegate(t *testing.T, p *graphtest.Project, timeout time.Duration) (*graphtest.Project, *fake) {
	f := &fake{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "POST /base/search", r.Method+" "+r.URL.Path)
		body, _ := io.ReadAll(r.Body)
		f.body.Store(body)
		f.authorization.Store(r.Header.Get("Authorization"))
		f.handler.Load().(func(http.ResponseWriter, *http.Request))(w, r)
	}))
	t.Cleanup(server.Close)
	service, err := search.NewService(server.URL+"/base/", "secret", timeout)
	require.NoError(t, err)
	delegating := *p
	delegating.Client = graphtest.On(t, p.DB, func(o *api.Options) { o.Extensions = append(o.Extensions, graph.SearchFirst{Service: service}) })
	return &delegating, f
}

func idOf(p *graphtest.Project, key string) string {
	return p.Do(`query($key: ID!) { issue(id: $key, includeDeleted: true) { id } }`, vars{"key": key}).Get("issue.id").Str
}

func source(p *graphtest.Project) string {
	return find(p.Client, vars{"query": "printer"}).Get("source").Str
}

func TestHitsKeepTheirOrderAndPassThroughTheStore(t *testing.T) {
	p, service := delegate(t, graphtest.New(t).NewProject("WEB"), patience)
	fill(p, 4, func(i int) vars { return vars{"title": "Anything", "priority": []string{"HIGH", "LOW"}[i%2]} })
	p.Mutate("deleteIssue", vars{"id": "WEB-4"}, "__typename")
	ops, foreign := p.NewProject("OPS"), stranger(p.Client).NewProject("FAR")
	unknown := store.Map(make([]int, 1500), func(int) string { return store.NewID().String() })
	service.rank(slices.Concat(
		[]string{idOf(p, "WEB-4"), idOf(p, "WEB-3"), idOf(ops, ops.NewIssue("Hidden")), idOf(foreign, foreign.NewIssue("Foreign"))},
		unknown, []string{idOf(p, "WEB-1"), idOf(p, "WEB-2")})...)

	viewer := viewerOf(p)
	for _, first := range []int{1, 2, 50} {
		assert.Equal(t, []string{"WEB-3", "WEB-1", "WEB-2"}, walk(viewer, vars{"query": "printer", "first": first}))
	}
	assert.Equal(t, []string{"WEB-2"}, walk(viewer, vars{"query": " printer ", "filter": vars{"priority": []string{"HIGH"}}}))

	spec := spectest.Load(t, "search-api.yaml")
	asked := func() string {
		body := service.body.Load().([]byte)
		spec.Require(t, "/components/schemas/Request", body)
		return gjson.GetBytes(body, "[query,tenant,allSpaces,spaceIds]").Raw
	}
	assert.Equal(t, "Bearer secret", service.authorization.Load())
	assert.JSONEq(t, fmt.Sprintf(`["printer", "acme", false, [%q]]`, p.Space), asked())
	assert.Equal(t, "SEARCH_SERVICE", source(p))
	assert.JSONEq(t, `["printer", "acme", true, []]`, asked())

	service.rank(idOf(p, "WEB-1"), idOf(p, "WEB-1"))
	assert.Equal(t, []string{"WEB-1"}, walk(viewer, vars{"query": "printer"}), "a repeated hit")
}

func TestAFailingServiceLeavesTheSearchToTheDatabase(t *testing.T) {
	plain := graphtest.New(t).NewProject("WEB")
	plain.NewIssue("Printer")
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}
	}
	for name, handler := range map[string]http.HandlerFunc{
		"error":         answer(500, `{"hits": [], "hasMore": false}`),
		"wrong token":   answer(401, ""),
		"redirect":      answer(307, ""),
		"a web page":    answer(200, "<html>"),
		"other JSON":    answer(200, `{"results": []}`),
		"no UUID":       answer(200, `{"hits": [{"issueId": "WEB-1"}]}`),
		"no id":         answer(200, `{"hits": [{}]}`),
		"endless":       answer(200, `{"hits": [], "hasMore": true}`),
		"hangs up":      func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"never answers": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"stalls halfway": func(w http.ResponseWriter, r *http.Request) {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, service := delegate(t, plain, 200*time.Millisecond)
			service.set(handler)
			page := find(p.Client, vars{"query": "printer"})
			assert.Equal(t, "DATABASE", page.Get("source").Str)
			assert.Equal(t, []string{"WEB-1"}, keys(page))
		})
	}
}

func TestTheBreakerSparesCallersTheWaitAndClosesByItself(t *testing.T) {
	p, service := delegate(t, graphtest.New(t).NewProject("WEB"), patience)
	ids := []string{idOf(p, p.NewIssue("Printer")), idOf(p, p.NewIssue("Printer"))}
	cursor := func() vars {
		return vars{"query": "printer", "after": find(p.Client, vars{"query": "printer", "first": 1}).Get("pageInfo.endCursor").Str}
	}

	service.set(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadRequest) })
	require.Equal(t, "DATABASE", source(p))
	service.rank(ids...)
	require.Equal(t, "SEARCH_SERVICE", source(p), "a refused query opens no breaker")
	fromService := cursor()

	service.set(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	require.Equal(t, "DATABASE", source(p))
	// The service now holds each request until released, and all these calls return before that.
	var held atomic.Int32
	release := make(chan struct{})
	service.set(func(http.ResponseWriter, *http.Request) { held.Add(1); <-release })
	for range 20 {
		assert.Equal(t, "DATABASE", source(p))
	}
	assert.LessOrEqual(t, held.Load(), int32(1))
	close(release)
	p.Fails(fault.CursorExpired, searchIssues, fromService)
	fromDatabase := cursor()

	service.rank(ids...)
	require.Eventually(t, func() bool { return source(p) == "SEARCH_SERVICE" }, patience, 10*time.Millisecond)
	p.Fails(fault.CursorExpired, searchIssues, fromDatabase)
	assert.Equal(t, []string{"WEB-2"}, walk(p.Client, fromService))
}
