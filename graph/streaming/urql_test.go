package streaming_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server/envtest"
)

func TestUrqlRunsQueriesMutationsAndSubscriptions(t *testing.T) {
	p, address := listen(t)
	envtest.Node(t, "testdata/urql.mjs", address, p.Authorization())
	assert.Equal(t, "one", p.Do(`{ issue(id: "WEB-1") { title } }`).Get("issue.title").Str)
}

func TestASubscriptionIsAnEventStreamEvenIfTheClientPrefersJSON(t *testing.T) {
	p, address := listen(t)
	for accept, want := range map[string]int{"application/json, text/event-stream": http.StatusOK, "text/event-stream;q=0": http.StatusBadRequest} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address,
			strings.NewReader(`{"query": "subscription { projectChanges(projectId: \"WEB\") { cursor } }"}`))
		require.NoError(t, err)
		request.Header = http.Header{"Accept": {accept}, "Authorization": {p.Authorization()}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, want, response.StatusCode)
	}
}
