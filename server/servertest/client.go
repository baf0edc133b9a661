package servertest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/server/auth"
	"github.com/docket/docket/store/access"
)

// Secret signs the tokens of every server that this package starts.
const Secret = "a secret for tests that has at least 32 bytes"

// Vars are the variables of an operation.
type Vars = map[string]any

// Admin returns a user with every grant in a tenant.
func Admin(tenant string) *access.Actor {
	actor := access.System(tenant)
	actor.Subject, actor.Name = "admin", "Test Admin"
	return actor
}

// Endpoint is where a server answers.
type Endpoint struct {
	// Base is such as http://127.0.0.1:8080.
	Base string
}

// As returns a client that is signed in as the actor.
func (e Endpoint) As(t testing.TB, actor *access.Actor) *Client {
	t.Helper()
	token, err := auth.Mint(Secret, actor, time.Now().Add(time.Hour))
	require.NoError(t, err)
	return e.WithToken(t, token)
}

// WithToken returns a client that sends the given token.
func (e Endpoint) WithToken(t testing.TB, token string) *Client {
	transport := &http.Transport{MaxIdleConnsPerHost: 32}
	t.Cleanup(transport.CloseIdleConnections)
	return &Client{
		URL: e.Base + "/graphql", Header: http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}},
		t: t, http: &http.Client{Transport: transport, Timeout: patience},
	}
}

// Get returns the status and the body of a path, or 0 where nothing answers.
func (e Endpoint) Get(t testing.TB, path string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, e.Base+path, http.NoBody)
	require.NoError(t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, ""
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(body)
}

// Client calls the API over HTTP.
type Client struct {
	URL    string
	Header http.Header

	t    testing.TB
	http *http.Client
}

// Answer is a whole response. Get reads it by a gjson path, such as data.issues.nodes.#.key.
type Answer struct {
	gjson.Result
	Status int
	Header http.Header
}

// Code returns the first error's code, or "".
func (a Answer) Code() string { return a.Get("errors.0.extensions.code").String() }

// Post runs an operation, and fails only where no answer came. It may be called from any goroutine.
func (c *Client) Post(ctx context.Context, query string, vars Vars) (Answer, error) {
	body, err := json.Marshal(Vars{"query": query, "variables": vars})
	if err != nil {
		return Answer{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(body))
	if err != nil {
		return Answer{}, err
	}
	request.Header = c.Header.Clone()
	response, err := c.http.Do(request)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return Answer{gjson.ParseBytes(body), response.StatusCode, response.Header}, err
}

// Try runs an operation that may be refused.
func (c *Client) Try(query string, vars Vars) Answer {
	c.t.Helper()
	answer, err := c.Post(c.t.Context(), query, vars)
	require.NoError(c.t, err)
	return answer
}

// Must runs an operation that must succeed, and returns its data.
func (c *Client) Must(query string, vars Vars) gjson.Result {
	c.t.Helper()
	answer := c.Try(query, vars)
	require.True(c.t, answer.Get("data").IsObject() && !answer.Get("errors").Exists(), "%s\nanswered %d %s", query, answer.Status, answer.Raw)
	return answer.Get("data")
}
