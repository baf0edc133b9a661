package selection_test

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/graph/randop"
	"github.com/docket/docket/server/demo"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

type vars = graphtest.Vars

var (
	seed   = flag.Uint64("seed", 1, "of the random queries")
	rounds = flag.Int("rounds", 600, "how many random queries to compare")
)

// same holds that two responses have the same data, byte for byte, and the same errors in any order.
func same(t *testing.T, want, got gjson.Result, about ...any) {
	t.Helper()
	errors := func(response gjson.Result) []string {
		return store.Map(response.Get("errors").Array(), func(e gjson.Result) string { return e.Raw })
	}
	require.Equal(t, want.Get("data").Raw, got.Get("data").Raw, about...)
	require.ElementsMatch(t, errors(want), errors(got), about...)
}

// watcher is a gqlgen extension that counts the fields, beneath the root, that gqlgen's executor runs.
type watcher struct{ fields atomic.Int64 }

func (*watcher) ExtensionName() string                   { return "Watcher" }
func (*watcher) Validate(graphql.ExecutableSchema) error { return nil }

func (w *watcher) InterceptField(ctx context.Context, next graphql.Resolver) (any, error) {
	if graphql.GetFieldContext(ctx).Object != "Query" {
		w.fields.Add(1)
	}
	return next(ctx)
}

func TestRandomQueriesAreAnsweredAsGqlgenAnswersThem(t *testing.T) {
	db := storetest.DB(t)
	require.NoError(t, demo.Fill(t.Context(), db))
	var slow watcher
	writer := graphtest.On(t, db, func(o *api.Options) { o.Extensions = append(o.Extensions, &slow) }).As(demo.User())
	reference := graphtest.On(t, db, func(o *api.Options) { o.ReferenceExecutor = true }).As(demo.User())
	same(t, reference.Send(introspection.Query), writer.Send(introspection.Query))

	g := randop.New(api.Schema(), *seed)
	g.Skip = []string{"Attachment.url"} // It holds the time.
	require.NoError(t, g.Learn([]byte(writer.Do(randop.Survey).Raw)))
	var clean, failed int
	for round := range *rounds {
		g.Odd = float64(round%4/3) / 10
		op := g.Query()
		want, got := reference.Send(op.Query, op.Variables), writer.Send(op.Query, op.Variables)
		same(t, want, got, "%s\n%v", op.Query, op.Variables)
		// The second time, the plan is a cached one, and must still follow @skip and @include.
		for name, value := range op.Variables {
			if on, ok := value.(bool); ok {
				op.Variables[name] = !on
			}
		}
		same(t, reference.Send(op.Query, op.Variables), writer.Send(op.Query, op.Variables), "%s\n%v", op.Query, op.Variables)

		require.Zero(t, slow.fields.Swap(0), "fields were left to gqlgen in %s", op.Query)
		if got.Get("errors").Exists() {
			failed++
		} else if len(got.Raw) > 200 {
			clean++
		}
	}
	assert.Greater(t, clean, *rounds/5, "too few queries found anything to compare")
	assert.Greater(t, failed, *rounds/50, "too few queries compared errors")
}

func TestAResponseIsRefusedPastTheSizeLimit(t *testing.T) {
	p := graphtest.New(t).NewProject("WEB")
	id := store.NewID().String()
	p.NewIssue("Long", vars{"id": id, "description": strings.Repeat("x", store.MaxText)})
	repeat := func(n int, field string) (fields string) {
		for i := range n {
			fields += fmt.Sprintf("a%d: %s ", i, field)
		}
		return fields
	}
	p.Do(`{ issue(id: "WEB-1") { ` + repeat(20, "description") + `} }`)
	for name, query := range map[string]string{
		"in one field":         `{ issue(id: "WEB-1") { ` + repeat(260, "description") + `} }`,
		"beneath an interface": `{ node(id: "` + id + `") { ... on Issue { children { totalCount } ` + repeat(260, "description") + `} } }`,
		"in all together":      `{ ` + repeat(260, `issue(id: "WEB-1") { description }`) + `}`,
	} {
		response := p.Send(query)
		assert.Contains(t, response.Get("errors.0.message").Str, "size limit", name)
		assert.Equal(t, "LIMIT_EXCEEDED", response.Get("errors.0.extensions.code").Str, name)
		assert.Less(t, len(response.Raw), api.MaxResponseBytes+1<<16, name)
	}
}
