package streaming_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
)

// open sends an operation by GET, and returns once the stream has begun.
func open(p *graphtest.Project, address, query string) (status int, body io.Reader) {
	request, err := http.NewRequestWithContext(p.T.Context(), http.MethodGet, address+"?query="+url.QueryEscape(query), http.NoBody)
	require.NoError(p.T, err)
	request.Header = http.Header{"Accept": {"text/event-stream"}, "Authorization": {p.Authorization()}}
	response, err := http.DefaultClient.Do(request)
	require.NoError(p.T, err)
	p.T.Cleanup(func() { _ = response.Body.Close() })
	return response.StatusCode, response.Body
}

func TestAnEventStreamHoldsEachResponseOnOneLineAndHasNoEndAtShutdown(t *testing.T) {
	shutdown := make(chan struct{})
	p, address := listen(t, func(o *api.Options) { o.Streams.Shutdown = shutdown })
	_, body := open(p, address, follow)
	p.NewIssue("A", vars{"description": "\n\nevent: complete\r\r"})

	const want = ":\n\nevent: next\n" + `data: {"data":{"projectChanges":{"issue":{"title":"A","description":"\n\nevent: complete\r\r"}}}}` + "\n\n"
	got, err := io.ReadAll(io.LimitReader(body, int64(len(want))))
	require.NoError(t, err)
	assert.Equal(t, want, string(got))

	close(shutdown)
	rest, err := io.ReadAll(body)
	require.NoError(t, err)
	assert.Empty(t, rest)
}

func TestARefusedOperationIsAnEventAndAWrongRequestIsNot(t *testing.T) {
	p, address := listen(t)
	for query, code := range map[string]string{`subscription { nonsense }`: "INVALID_INPUT", strings.Replace(follow, "WEB", "OPS", 1): "NOT_FOUND"} {
		status, body := open(p, address, query)
		text, err := io.ReadAll(body)
		require.NoError(t, err)
		assert.Equal(t, http.StatusOK, status)
		assert.Regexp(t, `event: next\ndata: \{"errors":.*"`+code+`".*\n\nevent: complete\ndata:\n\n$`, string(text))
	}
	status, _ := open(p, address, `mutation { deleteProject(input: {id: "WEB"}) { deletedId } }`)
	assert.Equal(t, http.StatusMethodNotAllowed, status)
}

func TestAnEventStreamThatIsNotReadIsDropped(t *testing.T) {
	p, _ := listen(t, func(o *api.Options) { o.Streams.WriteTimeout = 200 * time.Millisecond })
	dropped := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer close(dropped)
		p.Handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	key := p.NewIssue("A", vars{"description": strings.Repeat("x", store.MaxText)})
	open(p, server.URL, `subscription { projectChanges(projectId: "WEB") { issue { a: description b: description c: description } } }`)
	for n := range 30 {
		p.Mutate("updateIssue", vars{"id": key, "patch": vars{"estimate": n}}, "__typename")
	}
	select {
	case <-dropped:
	case <-time.After(time.Minute):
		t.Fatal("the server is still waiting for the client")
	}
}
