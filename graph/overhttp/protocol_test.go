package overhttp_test

import (
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/graph/overhttp"
	"github.com/docket/docket/server/envtest"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

type vars = graphtest.Vars

type answer struct{ *httptest.ResponseRecorder }

func (a answer) get(path string) string { return gjson.Get(a.Body.String(), path).String() }

func (a answer) refused(t *testing.T, status int, code fault.Code, message string) {
	t.Helper()
	assert.Equal(t, status, a.Code, a.Body)
	assert.EqualValues(t, code, a.get("errors.0.extensions.code"))
	assert.Contains(t, a.get("errors.0.message"), message)
	assert.NotContains(t, a.Body.String(), `"data"`)
}

// call sends a request. header holds names and values in turn.
func call(c *graphtest.Client, method string, query url.Values, body io.Reader, header ...string) answer {
	request := httptest.NewRequest(method, "/graphql?"+query.Encode(), body)
	request.Header.Set("Authorization", c.Authorization())
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response := httptest.NewRecorder()
	c.Handler.ServeHTTP(response, request)
	return answer{response}
}

func post(c *graphtest.Client, body string, header ...string) answer {
	return call(c, http.MethodPost, nil, strings.NewReader(body), header...)
}

func TestTheGraphQLOverHTTPAuditPasses(t *testing.T) {
	client := graphtest.New(t)
	server := httptest.NewServer(client.Handler)
	defer server.Close()
	results := gjson.ParseBytes(envtest.Node(t, "testdata/audit.mjs", server.URL, client.Authorization())).Array()
	require.Greater(t, len(results), 50)
	for _, result := range results {
		assert.Equal(t, "ok", result.Get("status").Str, result.Raw)
	}
}

func TestMalformedRequestsAreToldWhy(t *testing.T) {
	client := graphtest.New(t)
	for body, message := range map[string]string{
		``:                                   "not JSON",
		`null`:                               `no "query"`,
		`[{"query": "{ __typename }"}]`:      "one JSON object",
		`{"query": "{ __typename }"} {}`:     "one JSON object",
		`{"query": "{ a }", "variables": 1}`: `"variables"`,
		"{\"query\": \"{ caf\xe9 }\"}":       "UTF-8",
		`{"query": "{ a }", "variables": {"a": ` + strings.Repeat("[", 20_000): "not JSON",
	} {
		post(client, body).refused(t, http.StatusBadRequest, fault.InvalidInput, message)
	}
	post(client, `{}`, "Content-Type", "text/plain").refused(t, http.StatusUnsupportedMediaType, fault.InvalidInput, "application/json")
	call(client, http.MethodPut, nil, nil).refused(t, http.StatusMethodNotAllowed, fault.InvalidInput, "POST")

	huge := strings.Repeat(" ", overhttp.MaxBodyBytes+1)
	post(client, huge).refused(t, http.StatusRequestEntityTooLarge, fault.LimitExceeded, "16 MiB")
	ofUnknownLength := io.MultiReader(strings.NewReader(huge))
	call(client, http.MethodPost, nil, ofUnknownLength).refused(t, http.StatusRequestEntityTooLarge, fault.LimitExceeded, "16 MiB")
}

func TestErrorsSayWhichInputIsAtFault(t *testing.T) {
	client := graphtest.New(t)
	assert.Equal(t, `[{"line":1,"column":11}]`, client.Fails(fault.InvalidInput, `{ viewer {`).Get("locations").Raw)
	assert.Contains(t, client.Fails(fault.InvalidInput, `{ viewer { nam } }`).Get("message").Str, `Did you mean "name"`)
	client.Fails(fault.InvalidInput, `{ viewer { ... @defer { name } } }`)

	for field, issue := range map[string]vars{
		"title":     {"title": nil},
		"priority":  {"title": "A", "priority": "high"},
		"dueDate":   {"title": "A", "dueDate": "31/01/2027"},
		"projectId": {"title": "A", "projectId": "\x00"},
		"colour":    {"title": "A", "colour": "red"},
	} {
		if issue["projectId"] == nil {
			issue["projectId"] = "WEB"
		}
		refusal := client.Refused(fault.InvalidInput, "createIssues", vars{"issues": []vars{issue}})
		assert.Equal(t, "input.issues.0."+field, refusal.Get("extensions.field").Str)
	}
	refusal := client.Fails(fault.InvalidInput, `{ late: issues(filter: {or: [{dueDate: {lt: "soon"}}]}) { totalCount } }`)
	assert.Equal(t, `["late"]`, refusal.Get("path").Raw)
	assert.Equal(t, "filter.or.0.dueDate.lt", refusal.Get("extensions.field").Str)
}

func TestGETRunsQueriesAlone(t *testing.T) {
	client := graphtest.New(t)
	document := `query Who($s: String) { users(search: $s) { nodes { name } } }
		mutation Add { upsertUser(input: {subject: "new", name: "Test New"}) { __typename } }`
	get := func(name string) answer {
		return call(client, http.MethodGet, url.Values{"query": {document}, "operationName": {name}, "variables": {`{"s": "test"}`}}, nil)
	}
	get("Add").refused(t, http.StatusMethodNotAllowed, fault.InvalidInput, "POST")
	assert.Equal(t, `["Test Admin"]`, get("Who").get("data.users.nodes.#.name"))
}

func TestAPersistedQueryIsFoundByItsHash(t *testing.T) {
	client := graphtest.New(t)
	const query = `{ viewer { name } }`
	extensions := fmt.Sprintf(`{"persistedQuery": {"version": 1, "sha256Hash": "%x"}}`, sha256.Sum256([]byte(query)))
	byHash := func() answer { return call(client, http.MethodGet, url.Values{"extensions": {extensions}}, nil) }

	post(client, `{"query": "{ __typename }", "extensions": `+extensions+`}`).refused(t, http.StatusOK, fault.InvalidInput, "does not match")
	byHash().refused(t, http.StatusOK, fault.PersistedQueryNotFound, "PersistedQueryNotFound")
	assert.Equal(t, "Test Admin", post(client, `{"query": "`+query+`", "extensions": `+extensions+`}`).get("data.viewer.name"))
	assert.Equal(t, "Test Admin", byHash().get("data.viewer.name"))
}

func TestLargeAnswersAreCompressed(t *testing.T) {
	client := graphtest.New(t)
	ask := func(query, encodings string) answer {
		return call(client, http.MethodGet, url.Values{"query": {query}}, nil, "Accept-Encoding", encodings)
	}
	plain, packed := ask(introspection.Query, "gzip;q=0"), ask(introspection.Query, "gzip")
	assert.Equal(t, "gzip", packed.Header().Get("Content-Encoding"))
	assert.Empty(t, packed.Header().Get("Content-Length"))
	assert.Less(t, packed.Body.Len(), plain.Body.Len()/5)
	reader, err := gzip.NewReader(packed.Body)
	require.NoError(t, err)
	unpacked, err := io.ReadAll(reader)
	require.NoError(t, err)
	assert.Equal(t, plain.Body.Bytes(), unpacked)

	assert.Equal(t, "zstd", ask(introspection.Query, "gzip, deflate, br, zstd").Header().Get("Content-Encoding"))
	assert.Empty(t, ask(`{ __typename }`, "gzip").Header().Get("Content-Encoding"))
}

func TestOnlyConfiguredOriginsMayCall(t *testing.T) {
	const portal = "https://portal.example"
	closed := graphtest.New(t)
	open := graphtest.On(t, closed.DB, func(o *api.Options) { o.Origins = []string{portal} })
	allowed := func(c *graphtest.Client, origin string) []string {
		preflight := call(c, http.MethodOptions, nil, nil, "Authorization", "", "Origin", origin,
			"Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,content-type")
		// A page must be able to read that its token was refused.
		refused := post(c, `{"query": "{ __typename }"}`, "Authorization", "", "Origin", origin)
		return []string{preflight.Header().Get("Access-Control-Allow-Origin"), refused.Header().Get("Access-Control-Allow-Origin")}
	}
	assert.Equal(t, []string{portal, portal}, allowed(open, portal))
	assert.Equal(t, []string{"", ""}, allowed(open, portal+".example"))
	assert.Equal(t, []string{"", ""}, allowed(closed, portal))
}
