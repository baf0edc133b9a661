// Package graphtest runs real GraphQL against a real database, for tests.
package graphtest

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/connector"
	"github.com/docket/docket/connector/native"
	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/graph"
	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/ledger"
	"github.com/docket/docket/store/storetest"
)

// Vars holds an operation's variables, or an input object.
type Vars = map[string]any

// Client calls one API as one actor. It is safe for concurrent use.
type Client struct {
	T       testing.TB
	DB      *store.DB
	Handler http.Handler
	Actor   *access.Actor
}

// New returns an admin's client of an API on a new database.
func New(t testing.TB, configure ...func(*api.Options)) *Client {
	t.Helper()
	return On(t, storetest.DB(t), configure...)
}

// On returns an admin's client of a new API on a database.
func On(t testing.TB, db *store.DB, configure ...func(*api.Options)) *Client {
	trackers, err := connector.New(db, connector.Config{
		Drivers: map[ledger.Kind]tracker.Driver{ledger.Docket: native.New(db, "https://portal.example/issues/{key}")},
		Secrets: []string{"a secret for tests, of at least 32 bytes"},
	})
	require.NoError(t, err)
	options := api.Options{Services: graph.Services{DB: db, Connector: trackers, TrashRetention: 720 * time.Hour}, Verify: verify}
	for _, fn := range configure {
		fn(&options)
	}
	admin := access.System("acme")
	admin.Subject, admin.Name = "admin", "Test Admin"
	return &Client{T: t, DB: db, Handler: api.NewHandler(options), Actor: admin}
}

// verify takes an actor as JSON in place of a token.
func verify(_ context.Context, authorization string) (*access.Actor, time.Time, error) {
	var actor access.Actor
	if json.Unmarshal([]byte(strings.TrimPrefix(authorization, "Bearer ")), &actor) != nil {
		return nil, time.Time{}, fault.New(fault.Unauthenticated, "Send a token.")
	}
	return &actor, time.Now().Add(time.Hour), nil
}

// As returns a client of the same API for another actor.
func (c *Client) As(actor *access.Actor) *Client {
	other := *c
	other.Actor = actor
	return &other
}

// Authorization returns the header that stands for the client's actor.
func (c *Client) Authorization() string {
	actor, err := json.Marshal(c.Actor)
	require.NoError(c.T, err)
	return "Bearer " + string(actor)
}

// Send returns the whole response to an operation.
func (c *Client) Send(query string, vars ...Vars) gjson.Result {
	body, err := json.Marshal(Vars{"query": query, "variables": store.First(vars)})
	require.NoError(c.T, err)
	request := httptest.NewRequestWithContext(c.T.Context(), http.MethodPost, "/graphql", bytes.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", c.Authorization())
	response := httptest.NewRecorder()
	c.Handler.ServeHTTP(response, request)
	return gjson.Parse(response.Body.String())
}

// Do returns the data of an operation that must succeed.
func (c *Client) Do(query string, vars ...Vars) gjson.Result {
	c.T.Helper()
	response := c.Send(query, vars...)
	require.Empty(c.T, response.Get("errors").Raw, query)
	return response.Get("data")
}

// Mutation returns the text of a mutation whose one variable is $input.
func Mutation(field, selection string) string {
	return "mutation($input: " + strings.ToUpper(field[:1]) + field[1:] + "Input!) { " + field + "(input: $input) { " + selection + " } }"
}

// Mutate returns the payload of a mutation that must succeed.
func (c *Client) Mutate(field string, input Vars, selection string) gjson.Result {
	c.T.Helper()
	return c.Do(Mutation(field, selection), Vars{"input": input}).Get(field)
}

// Refused returns the one error of a mutation that must fail with the given code.
func (c *Client) Refused(code fault.Code, field string, input Vars) gjson.Result {
	c.T.Helper()
	return c.Fails(code, Mutation(field, "__typename"), Vars{"input": input})
}

// Fails returns the first error of an operation that must fail with the given code.
func (c *Client) Fails(code fault.Code, query string, vars ...Vars) gjson.Result {
	c.T.Helper()
	response := c.Send(query, vars...)
	refusal := response.Get("errors.0")
	require.Equal(c.T, string(code), refusal.Get("extensions.code").Str, response.Raw)
	require.EqualValues(c.T, code.Status(), refusal.Get("extensions.status").Int())
	return refusal
}

// Strings returns the texts in a list, such as what the path nodes.#.key gives.
func Strings(list gjson.Result) []string { return store.Map(list.Array(), gjson.Result.String) }
