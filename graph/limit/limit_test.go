package limit_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/graph/limit"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

type vars = graphtest.Vars

// series returns format n times over, with %[1]d counting from 0 and %[2]d from 1.
func series(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+" ", i, i+1)
	}
	return text.String()
}

func nest(n int, open, inside, shut string) string {
	return strings.Repeat(open, n) + inside + strings.Repeat(shut, n)
}

func allocated(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestEachLimitIsNamedAndRefusedCheaply(t *testing.T) {
	client := graphtest.New(t)
	client.Do(`{ viewer { id } }`)
	deep := vars{}
	for range 2000 {
		deep = vars{"not": deep}
	}
	const filtered = `query($f: IssueFilter) { issues(filter: $f) { totalCount } }`
	ids := func(n int) vars { return vars{"f": vars{"status": vars{"in": slices.Repeat([]string{"x"}, n)}}} }

	for _, c := range []struct {
		names, query string
		variables    vars
	}{
		{"size limit of 2 MiB", `{ issue(id: "` + strings.Repeat("x", limit.MaxDocumentBytes) + `") { id } }`, nil},
		{"15000 tokens", `{ ` + strings.Repeat("a ", 500_000) + `}`, nil},
		{"200 characters", `{ ` + strings.Repeat("a", 1<<20) + ` }`, nil},
		{"300 operations and fragments", series(301, `query Q%[1]d { __typename }`), nil},
		{"depth limit of 25", `{ issue(id: 1) { ` + nest(24, "parent { ", "id", " }") + ` } }`, nil},
		{"depth limit of 25", `{ issue(id: 1) { ...F0 } } fragment F99 on Issue { id } ` + series(99, `fragment F%d on Issue { parent { ...F%d } }`), nil},
		{"20 fragments nested", `{ ` + nest(900, "... { ", "__typename", " }") + ` }`, nil},
		{"10000 selections", `{ ...F0 } fragment F19 on Query { ...Missing } ` + series(19, `fragment F%d on Query { ...F%[2]d ...F%[2]d ...F%[2]d }`), nil},
		{"10000 selections", `{ issue(id: 1) { ...F0 } } fragment F9 on Issue { id } ` +
			series(9, `fragment F%d on Issue { parent { ...F%[2]d } links { issue { ...F%[2]d } } children { nodes { ...F%[2]d } } }`), nil},
		{"25000 literal", series(290, `query Q%[1]d { ...F }`) + `fragment F on Query { issue(id: "` + strings.Repeat("x", 1<<20) + `") { id } }`, nil},
		{"25000 literal", series(290, `query Q%[1]d { ...F }`) + `fragment F on Query ` + series(5000, `@d%[1]d`) + `{ __typename }`, nil},
		{"500 aliases", `{ ` + series(501, `a%[1]d: __typename`) + `}`, nil},
		{"100 repeats", `{ ` + strings.Repeat("__typename ", 5000) + `}`, nil},
		{"100 repeats", `{ ` + strings.Repeat("viewer { id id id } ", 50) + `}`, nil},
		{"100 repeats", `{ __typename } fragment Unused on Query { ` + strings.Repeat("__typename ", 5000) + `}`, nil},
		{"cost limit", `{ issues(first: 250) { nodes { ` + nest(2, "children(first: 250) { nodes { ", "id", " } }") + ` } } }`, nil},
		{"cost limit", `query($n: Int) { issues(last: $n) { nodes { ` + nest(2, "children(first: $n) { nodes { ", "id", " } }") + ` } } }`, vars{"n": "250"}},
		{"cost limit", `{ issues { nodes { ` + nest(3, "children { edges { node { ", "id", " } } }") + ` } } }`, nil},
		{"cost limit", `{ issues { nodes { ` + nest(10, "links { issue { ", "id", " } }") + ` } } }`, nil},
		{"depth limit of 20", `{ issues(filter: ` + nest(900, "{not: ", "{}", "}") + `) { totalCount } }`, nil},
		{"depth limit of 20", filtered, vars{"f": deep}},
		{"length limit of 5000", filtered, ids(limit.MaxListLength + 1)},
		{"600000 input values", `query($f: IssueFilter!) { issues(filter: {or: [` + strings.Repeat("$f ", 500) + `]}) { totalCount } }`, ids(4000)},
		{"100000 JSON values", filtered, ids(200_000)},
	} {
		statements := client.DB.Statements()
		assert.Less(t, allocated(func() {
			assert.Contains(t, client.Fails(fault.LimitExceeded, c.query, c.variables).Get("message").Str, c.names)
		}), uint64(32<<20), c.names)
		assert.Equal(t, statements, client.DB.Statements(), c.names)
	}
}

func TestTheWorstDocumentsWithinTheLimitsTakeLittleMemory(t *testing.T) {
	client := graphtest.New(t)
	long := `"` + strings.Repeat("x", 1<<20) + `"`
	for name, query := range map[string]string{
		"conflicting repeats":   `{ ` + series(30, strings.Repeat(`a%[1]d: viewer { id } a%[1]d: spaces { id } `, 40)) + `}`,
		"merging repeats":       `{ ` + series(99, strings.Repeat(`a%[1]d: __typename `, 49)) + `}`,
		"unknown fields":        `{ ` + series(9000, `viewer%[1]d`) + `}`,
		"many fragments":        `{ ` + series(290, `...F%[1]d`) + `}` + series(290, `fragment F%[1]d on Query { a%[1]d: viewer { id name subject email } }`),
		"many arguments":        `{ ` + strings.Repeat(`issues(`+series(40, `a%[1]d: 1`)+`) { totalCount } `, 100) + `}`,
		"many variables":        `query(` + series(3500, `$v%[1]d: Int`) + `) { __typename }`,
		"long text for an enum": series(3, `query Q%[1]d { ...F }`) + `fragment F on Query { issues(filter: {priority: ` + long + `}) { totalCount } }`,
		"many directives":       series(4, `query Q%[1]d { ...F }`) + `fragment F on Query { __typename ` + series(5000, `@d%[1]d`) + `}`,
		"many wrong values":     series(3, `query Q%[1]d { ...F }`) + `fragment F on Query { issues(filter: {priority: [` + strings.Repeat("$x X ", 4000) + `]}) { totalCount } }`,
	} {
		t.Run(name, func(t *testing.T) {
			assert.Less(t, allocated(func() {
				response := client.Send(query)
				assert.NotContains(t, response.Raw, "INTERNAL")
				assert.Less(t, len(response.Raw), 100_000)
			}), uint64(128<<20))
		})
	}
}

func TestRealOperationsFitEasily(t *testing.T) {
	const board = `{ board(id: "1") { columns { id name wipLimit statuses { id name } issues(first: 250) {
		totalCount pageInfo { hasNextPage endCursor } groups(by: ASSIGNEE) { key count }
		edges { cursor node { id key title rank priority dueDate estimate version
			status { id name category } type { id name } assignee { id name avatarUrl } labels { id name color }
			reachableStatuses { id } parent { id key title } sprint { id name } links { id issue { key } }
			customFields { id display field { id name } ... on SingleSelectValue { option { id color } } }
			comments { totalCount } children { totalCount } done: children(filter: {statusCategory: [DONE]}) { totalCount }
		} } } } } }`
	client := graphtest.New(t)
	for query, most := range map[string]int{board: 100_000, introspection.Query: 10_000} {
		doc, errs := gqlparser.LoadQueryWithRules(api.Schema(), query, nil)
		require.Empty(t, errs)
		cost, err := limit.Cost(doc.Operations[0], nil)
		require.NoError(t, err)
		assert.Less(t, cost, most)
		assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = limit.Cost(doc.Operations[0], nil) }))
		client.Do(query)
	}
	// What a newcomer might click together, with no thought of page sizes.
	client.Do(`{ spaces { projects { nodes { boards { columns { issues { nodes { key title status { name } } } } } } } } }`)
}

func TestWhatGqlgenWouldPanicOnIsInvalidInput(t *testing.T) {
	client := graphtest.New(t)
	client.Fails(fault.InvalidInput, `query($on: Boolean = true) { viewer @skip(if: $on) { id } }`, vars{"on": nil})
	client.Fails(fault.InvalidInput, `query($day: Date = 99999999999999999999) { issues(filter: {dueDate: {eq: $day}}) { totalCount } }`)
	assert.Contains(t, client.Fails(fault.InvalidInput, `{ issue(id: 1) { ...F } } fragment F on Issue { parent { ...F } }`).Raw, "within itself")
}

func TestEachCallerHasARateOfTheirOwn(t *testing.T) {
	busy := graphtest.New(t, func(o *api.Options) { o.RateLimit = 1 })
	var codes []string
	for range 10 {
		codes = append(codes, busy.Send(`{ __typename }`).Get("errors.0.extensions.code").Str)
	}
	assert.Equal(t, []string{"", ""}, codes[:2])
	assert.Contains(t, codes, "RATE_LIMITED")

	busy.As(&access.Actor{Tenant: busy.Actor.Tenant, Subject: "other"}).Do(`{ __typename }`)
	busy.As(&access.Actor{Tenant: "other", Subject: busy.Actor.Subject}).Do(`{ __typename }`)
}
