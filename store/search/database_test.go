package search_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/imported"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/search"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

type vars = graphtest.Vars

const searchIssues = `query($query: String!, $filter: IssueFilter, $first: Int, $after: String) {
	searchIssues(query: $query, filter: $filter, first: $first, after: $after) {
		source nodes { key } pageInfo { hasNextPage endCursor } } }`

func find(c *graphtest.Client, v vars) gjson.Result {
	c.T.Helper()
	return c.Do(searchIssues, v).Get("searchIssues")
}

func keys(page gjson.Result) []string { return graphtest.Strings(page.Get("nodes.#.key")) }

// walk returns the keys on all pages.
func walk(c *graphtest.Client, v vars) []string {
	c.T.Helper()
	for all := []string{}; ; {
		page := find(c, v)
		if all = append(all, keys(page)...); !page.Get("pageInfo.hasNextPage").Bool() {
			return all
		}
		v["after"] = page.Get("pageInfo.endCursor").Str
	}
}

// fill makes n issues, from the input that each number gives.
func fill(p *graphtest.Project, n int, input func(number int) vars) {
	issues := make([]vars, n)
	for i := range issues {
		issues[i] = input(i + 1)
		issues[i]["projectId"] = p.ID
	}
	for batch := range slices.Chunk(issues, store.MaxBatch) {
		p.Mutate("createIssues", vars{"issues": batch}, "__typename")
	}
}

func viewerOf(p *graphtest.Project) *graphtest.Client {
	return p.As(&access.Actor{Tenant: p.Actor.Tenant, Subject: "viewer", Spaces: access.Grants{p.Space: access.Viewer}})
}

func stranger(c *graphtest.Client) *graphtest.Client {
	actor := access.System("globex")
	actor.Subject = "admin"
	return c.As(actor)
}

func TestTheDatabaseFindsTheKeyThenTitlesThenDescriptions(t *testing.T) {
	p := graphtest.New(t).NewProject("WEB")
	p.NewIssue("Mentions web-1 itself")
	p.NewIssue("Follows WEB-1", vars{"description": "See WEB-1.", "priority": "HIGH"})
	p.NewIssue("Other", vars{"description": "Like Web-1."})
	p.NewIssue("Newest on WEB-1")
	p.Mutate("deleteIssue", vars{"id": p.NewIssue("Deleted WEB-1")}, "__typename")
	p.NewProject("OPS").NewIssue("Another space's WEB-1")
	stranger(p.Client).NewProject("WEB").NewIssue("Another tenant's WEB-1")

	viewer := viewerOf(p)
	assert.Equal(t, "DATABASE", find(viewer, vars{"query": "web-1"}).Get("source").Str)
	for _, first := range []int{1, 2, 50} {
		assert.Equal(t, []string{"WEB-1", "WEB-4", "WEB-2", "WEB-3"}, walk(viewer, vars{"query": " web-1 ", "first": first}))
	}
	assert.Equal(t, []string{"WEB-2"}, walk(viewer, vars{"query": "web-1", "filter": vars{"priority": []string{"HIGH"}}}))
	assert.Empty(t, walk(viewer, vars{"query": "WEB-5"}), "a deleted issue's key")
	assert.Empty(t, walk(viewer, vars{"query": "OPS-1"}), "a key in another space")

	p.NewProjectIn(p.Space, "APP")
	p.Mutate("transferIssue", vars{"id": "WEB-3", "projectId": "APP"}, "__typename")
	assert.Equal(t, []string{"APP-1"}, walk(viewer, vars{"query": "WEB-3"}), "a former key")
}

func TestTheQueryIsLiteralTextInAnyLetterCase(t *testing.T) {
	p := graphtest.New(t).NewProject("WEB")
	text := func(most int) *rapid.Generator[string] {
		return rapid.StringOfN(rapid.RuneFrom([]rune(`%_\xXéÉ'`)), 1, most, -1)
	}
	const n = 40
	title, description := func(i int) string { return text(5).Example(i) }, func(i int) string { return text(9).Example(n + i) }
	fill(p, n, func(i int) vars { return vars{"title": title(i), "description": description(i)} })

	rapid.Check(t, func(t *rapid.T) {
		query := text(3).Draw(t, "query")
		want, later := []string{}, []string{}
		for i := n; i > 0; i-- {
			if key := fmt.Sprint("WEB-", i); strings.Contains(strings.ToLower(title(i)), strings.ToLower(query)) {
				want = append(want, key)
			} else if strings.Contains(strings.ToLower(description(i)), strings.ToLower(query)) {
				later = append(later, key)
			}
		}
		require.Equal(t, append(want, later...), walk(p.Client, vars{"query": query, "first": rapid.IntRange(5, 20).Draw(t, "first")}))
	})
}

// rowsRead returns how many rows of issues and their texts a search fetches.
func rowsRead(p *graphtest.Project, in search.Input) int {
	ctx := p.T.Context()
	fetched := store.SQL(`SELECT sum(pg_stat_get_xact_tuples_fetched(oid))::integer FROM pg_class
		WHERE relnamespace = 'docket'::regnamespace AND (relname LIKE 'stored_issue%' OR relname LIKE 'issue_text%')`)
	tx := p.DB.Reader(p.Actor)
	defer tx.Close(ctx)
	before, err := store.Value[int](ctx, tx, fetched)
	require.NoError(p.T, err)
	_, err = search.Issues(ctx, tx, nil, in)
	require.NoError(p.T, err)
	after, err := store.Value[int](ctx, tx, fetched)
	require.NoError(p.T, err)
	require.Greater(p.T, after, before)
	return after - before
}

func TestRareAndCommonWordsAmongManyIssues(t *testing.T) {
	p := graphtest.New(t).NewProject("WEB")
	const n = 2100 // More than are sorted in memory.
	fill(p, n, func(i int) vars {
		fruit := []string{"apples", "pears"}[i%2]
		if i <= 10 { // They are in the sample, which must not take them for typical.
			fruit = "apples and pears"
		}
		return vars{"title": fmt.Sprintf("Chore %d.", i), "description": "Routine work on " + fruit}
	})
	p.NewProjectIn(p.Space, "APP").NewIssue("Routine chore", vars{"description": "A xylophone, pears and apples."})

	var newestFirst []string
	for i := n; i > 0; i-- {
		newestFirst = append(newestFirst, fmt.Sprint("WEB-", i))
	}
	for _, query := range []string{"chore", "routine", "e"} {
		assert.Equal(t, append([]string{"APP-1"}, newestFirst...), walk(p.Client, vars{"query": query, "first": 250}), query)
	}
	assert.Equal(t, n+1, count(p.Client, "routine chore"))
	assert.Less(t, rowsRead(p, search.Input{Query: "xylophone"}), n/3, "only samples are read, though the tables have no statistics yet")
	assert.Less(t, rowsRead(p, search.Input{Query: "apples pears"}), n/2, "two common words that are rare together")
	require.NoError(t, imported.Analyze(t.Context(), p.DB))
	both := &issue.Filter{Text: new("apples"), And: []*issue.Filter{{Query: new("pears")}}}
	assert.Less(t, rowsRead(p, search.Input{Query: "is:open", Filter: both}), n/2+n/3, "the same in a filter, and the samples for the whole input")
}

func TestBadSearchesAreRefused(t *testing.T) {
	c := graphtest.New(t)
	for field, cases := range map[string][]vars{
		"query":       {{"query": " "}, {"query": "a\x00"}, {"query": strings.Repeat("a", 1001)}},
		"after":       {{"query": "a", "after": "nonsense"}},
		"first":       {{"query": "a", "first": -1}},
		"filter.text": {{"query": "a", "filter": vars{"text": "\x00"}}},
	} {
		for _, v := range cases {
			assert.Equal(t, field, c.Fails(fault.InvalidInput, searchIssues, v).Get("extensions.field").Str)
		}
	}
	c.Fails(fault.LimitExceeded, searchIssues, vars{"query": "a", "first": 251})
}
