package selection_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/graph/overhttp"
	"github.com/docket/docket/graph/selection"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/user"
)

// broken serves the real schema from resolvers that fail in the ways that the real ones never should.
// Every issue has the same ten children, numbered from 0.
type broken struct {
	exec.ResolverRoot
	parents *atomic.Int64 // that Issue.children has been given
}

type (
	brokenQuery struct{ exec.QueryResolver }
	brokenIssue struct {
		exec.IssueResolver
		parents *atomic.Int64
	}
)

func (broken) Query() exec.QueryResolver   { return brokenQuery{} }
func (b broken) Issue() exec.IssueResolver { return brokenIssue{parents: b.parents} }

var ten = func() (issues []*issue.Issue) {
	for n := range 10 {
		issues = append(issues, &issue.Issue{Number: n, Title: "\"\\\t\x01é\u2028", CreatedAt: time.Unix(1e9, 5)})
	}
	issues[4].CreatedAt = time.Time{}
	return issues
}()

func (brokenQuery) Issue(context.Context, string, bool) (*issue.Issue, error) { return ten[0], nil }

func (b brokenIssue) Children(ctx context.Context, issues []*issue.Issue, _ *issue.Filter, _ *int, _ *string) ([]*model.IssueConnection, error) {
	b.parents.Add(int64(len(issues)))
	list := model.Connections(ctx, store.Listing[*issue.Issue]{
		Pages: func(context.Context) ([]store.Page[*issue.Issue], error) {
			return []store.Page[*issue.Issue]{{Items: ten, Cursor: func(*issue.Issue) string { panic("no cursor") }}}, nil
		},
		Counts: func(context.Context) ([]int, error) { return nil, errors.New("no count") },
	}, 1)[0]
	return store.Map(issues, func(*issue.Issue) *model.IssueConnection { return &model.IssueConnection{Connection: list} }), nil
}

func (brokenIssue) Parent(_ context.Context, issues []*issue.Issue) ([]*issue.Issue, error) {
	return issues, nil
}

func (brokenIssue) Status(_ context.Context, issues []*issue.Issue) ([]*catalog.Status, error) {
	return store.Map(issues, func(i *issue.Issue) *catalog.Status {
		return map[bool]*catalog.Status{true: {}}[i.Number != 3]
	}), nil
}

func (brokenIssue) Labels(_ context.Context, issues []*issue.Issue) ([][]*catalog.Label, error) {
	return store.Map(issues, func(i *issue.Issue) []*catalog.Label {
		return map[int][]*catalog.Label{1: {{}}, 2: {{}, nil}}[i.Number]
	}), nil
}

func (brokenIssue) Assignee(_ context.Context, issues []*issue.Issue) ([]*user.User, error) {
	return store.Map(issues, func(i *issue.Issue) *user.User { return &user.User{Name: fmt.Sprint(i.Number)} }),
		graphql.BatchErrorList(store.Map(issues, func(i *issue.Issue) error {
			return map[bool]error{true: errors.New("hidden")}[i.Number%3 == 1]
		}))
}

func (brokenIssue) Reporter(context.Context, []*issue.Issue) ([]*user.User, error) {
	return nil, errors.New("nobody")
}

func (brokenIssue) Description(context.Context, []*issue.Issue) ([]*string, error) { panic("no text") }

func (b broken) ask(query string, options ...selection.Option) gjson.Result {
	schema := exec.NewExecutableSchema(exec.Config{Resolvers: b})
	server := handler.New(schema)
	server.AddTransport(overhttp.Transport{})
	server.SetRecoverFunc(func(_ context.Context, cause any) error { return fmt.Errorf("panic: %v", cause) })
	if len(options) > 0 {
		server.AroundFields(selection.New(schema.Schema(), exec.Bindings(schema), options...).Middleware)
	}
	return get(server, query)
}

func get(server http.Handler, query string) gjson.Result {
	response := httptest.NewRecorder()
	server.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/?query="+url.QueryEscape(query), nil))
	return gjson.Parse(response.Body.String())
}

func TestFailuresSpreadAsInGqlgen(t *testing.T) {
	b := broken{parents: new(atomic.Int64)}
	for fields, errorCount := range map[string]int{
		"title assignee { name }":                                          3,
		"reporter { name }":                                                10,
		"parent { description }":                                           10,
		"parent { status { name } assignee { name } } number":              4,
		"status { name } parent { assignee { name } }":                     4,
		"parent { labels { name } createdAt }":                             2,
		"parent { children { totalCount } }":                               10,
		"parent { children { edges { cursor } } }":                         100,
		"parent { children(filter: {dueDate: {eq: 1}}) { nodes { id } } }": 10,
	} {
		query := `{ issue(id: "1") { children { nodes { ` + fields + ` } } } }`
		got := b.ask(query, selection.MaxBytes(1<<20))
		same(t, b.ask(query), got, fields)
		assert.Len(t, got.Get("errors").Array(), errorCount, fields)
	}
}

func TestAnExponentialAnswerIsRefusedBeforeItIsLoaded(t *testing.T) {
	b, fields := broken{parents: new(atomic.Int64)}, "number"
	for range 12 {
		fields = "children { nodes { " + fields + " } }"
	}
	response := b.ask(`{ issue(id: "1") { `+fields+` } }`, selection.MaxBytes(100_000))
	assert.Contains(t, response.Get("errors.0.message").Str, "size limit of 100000 bytes")
	assert.Less(t, b.parents.Load(), int64(100_000/len(`{"children":}`)))
}

func TestAPlanIsFreedWithItsDocument(t *testing.T) {
	root := broken{parents: new(atomic.Int64)}
	schema := exec.NewExecutableSchema(exec.Config{Resolvers: root})
	server := handler.New(schema)
	server.AddTransport(overhttp.Transport{})
	var planned weak.Pointer[ast.Field]
	server.AroundFields(func(ctx context.Context, next graphql.Resolver) (any, error) {
		planned = weak.Make(graphql.GetFieldContext(ctx).Field.Selections[0].(*ast.Field))
		return next(ctx)
	})
	server.AroundFields(selection.New(schema.Schema(), exec.Bindings(schema)).Middleware)

	response := get(server, `query($n: Int) { issue(id: "1") { children(first: $n) { nodes { number } } } }`)
	require.Len(t, response.Get("data.issue.children.nodes").Array(), 10)
	assert.Eventually(t, func() bool { runtime.GC(); return planned.Value() == nil }, 10*time.Second, time.Millisecond)
	runtime.KeepAlive(server)
}
