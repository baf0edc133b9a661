package search_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store/fault"
)

func remark(p *graphtest.Project, key, body string) string {
	return p.Mutate("createComment", vars{"issueId": key, "body": body}, "comment { id }").Get("comment.id").Str
}

func count(c *graphtest.Client, query string) int {
	return int(c.Do(`query($query: String!) { searchIssues(query: $query, first: 0) { totalCount } }`, vars{"query": query}).Get("searchIssues.totalCount").Int())
}

func TestSearchesAgreeWithAModel(t *testing.T) {
	p := graphtest.New(t).NewProject("WEB")
	// The first spelling of each is what people type.
	vocabulary := [][]string{{"lampara", "Lámpara"}, {"can't", "Can’t"}, {"елка", "ЁЛКА"}, {"50%", "50%"}, {"x_y", "X_Y"}, {"db", "DB"}}
	text := rapid.SliceOfN(rapid.IntRange(0, len(vocabulary)-1), 1, 3)
	spell := func(words []int, spelling int) (text string) {
		for _, n := range words {
			text += vocabulary[n][spelling] + " "
		}
		return text
	}
	const n = 40
	part := func(issue, part, spelling int) string { return spell(text.Example(4*issue+part), spelling) }
	fill(p, n, func(i int) vars {
		return vars{"title": part(i, 0, i%2), "description": part(i, 1, 1), "priority": []string{"HIGH", "LOW", "LOW"}[i%3]}
	})
	for i := 1; i <= n; i++ {
		remark(p, fmt.Sprint("WEB-", i), part(i, 2, 0))
		remark(p, fmt.Sprint("WEB-", i), part(i, 3, 1))
	}

	rapid.Check(t, func(t *rapid.T) {
		query, high := spell(text.Draw(t, "words"), 0), rapid.Bool().Draw(t, "high")
		holds := func(text string) bool {
			for word := range strings.FieldsSeq(query) {
				if !strings.Contains(text, word) {
					return false
				}
			}
			return true
		}
		want, later := []string{}, []string{}
		for i := n; i > 0; i-- {
			switch key := fmt.Sprint("WEB-", i); {
			case high && i%3 != 0:
			case holds(part(i, 0, 0)):
				want = append(want, key)
			case holds(part(i, 0, 0) + part(i, 1, 0)), holds(part(i, 2, 0)), holds(part(i, 3, 0)):
				later = append(later, key)
			}
		}
		if want = append(want, later...); high {
			query += "priority:high"
		}
		require.Equal(t, want, walk(p.Client, vars{"query": query, "first": rapid.IntRange(8, 30).Draw(t, "first")}))
		require.Equal(t, len(want), count(p.Client, query))
	})
}

func TestTheQueryLanguageInASearch(t *testing.T) {
	p := graphtest.New(t).NewProject("WEB")
	p.NewIssue("Printer jam", vars{"priority": "HIGH"})
	p.NewIssue("Jam in printer 1")
	p.NewIssue("Scanner", vars{"priority": "HIGH"})
	for query, want := range map[string][]string{
		"printer jam": {"WEB-2", "WEB-1"}, `"printer jam"`: {"WEB-1"}, "jam -printer": {}, "priority:high": {"WEB-3", "WEB-1"},
		"scanner OR jam": {"WEB-3", "WEB-2", "WEB-1"}, "1": {"WEB-1", "WEB-2"}, `"1"`: {"WEB-2"}, "jam web-1": {"WEB-1"}, "scanner web-1": {},
	} {
		assert.Equal(t, want, walk(p.Client, vars{"query": query, "first": 1}), query)
		assert.Equal(t, len(want), count(p.Client, query), query)
	}
	assert.Equal(t, "query", p.Fails(fault.InvalidInput, searchIssues, vars{"query": "status:nonsense"}).Get("extensions.field").Str)
}

func TestTheServiceGetsOnlyTheWords(t *testing.T) {
	p, service := delegate(t, graphtest.New(t).NewProject("WEB"), patience)
	service.rank(idOf(p, p.NewIssue("Low")), idOf(p, p.NewIssue("High", vars{"priority": "HIGH", "description": "A paper jam."})))
	found := p.Do(`{ searchIssues(query: "printer priority:high \"paper jam\"") { totalCount edges { snippet node { key } } } }`).Get("searchIssues")
	assert.JSONEq(t, `{"totalCount": null, "edges": [{"snippet": "A paper jam.", "node": {"key": "WEB-2"}}]}`, found.Raw)
	assert.Contains(t, string(service.body.Load().([]byte)), `"query":"printer \"paper jam\""`)
	assert.Equal(t, "DATABASE", find(p.Client, vars{"query": "priority:high"}).Get("source").Str)
}

func TestArchivedProjectsAreSearchedOnlyWhereAskedFor(t *testing.T) {
	plain := graphtest.New(t).NewProject("WEB")
	old := plain.NewProjectIn(plain.Space, "OLD")
	ids := []string{idOf(plain, old.NewIssue("Printer")), idOf(plain, plain.NewIssue("Printer"))}
	plain.Mutate("updateProject", vars{"id": "OLD", "archived": true}, "__typename")
	delegating, service := delegate(t, plain, patience)
	service.rank(ids...)
	for _, p := range []*graphtest.Project{plain, delegating} {
		assert.Equal(t, []string{"WEB-1"}, walk(p.Client, vars{"query": "printer"}))
		assert.Equal(t, []string{"OLD-1"}, walk(p.Client, vars{"query": "printer project:OLD"}))
		assert.Equal(t, []string{"OLD-1"}, walk(p.Client, vars{"query": "printer", "filter": vars{"projectArchived": true}}))
		assert.Equal(t, "OLD-1", walk(p.Client, vars{"query": "old-1"})[0])
	}
}

func TestSearchFollowsCommentsAndKeepsThemConfined(t *testing.T) {
	p := graphtest.New(t).NewProject("WEB")
	fill(p, 210, func(int) vars { return vars{"title": "Chore"} }) // Enough for the index to be used.
	id := remark(p, "WEB-1", "The café's printer")
	for _, other := range []*graphtest.Project{p.NewProject("OPS"), stranger(p.Client).NewProject("WEB")} {
		remark(other, other.NewIssue("Hidden"), "The café's printer")
	}
	remark(p, "WEB-2", "The café's printer")
	p.Mutate("deleteIssue", vars{"id": "WEB-2"}, "__typename")
	viewer := viewerOf(p)
	assert.Equal(t, []string{"WEB-1"}, walk(viewer, vars{"query": "printer cafe's"}))
	assert.Equal(t, 1, count(viewer, "printer cafe's"))

	p.Mutate("updateComment", vars{"id": id, "body": "The SCANNER"}, "__typename")
	assert.Zero(t, count(viewer, "printer"))
	assert.Equal(t, 1, count(viewer, "scanner"))
	assert.Equal(t, 1, count(viewer, "sc nn"), "words that are too short for the index")
	p.Mutate("deleteComment", vars{"id": id}, "__typename")
	assert.Zero(t, count(viewer, "scanner"))
}

func TestSnippetsShowTheMatchAsItWasWritten(t *testing.T) {
	p := graphtest.New(t).NewProject("WEB")
	remark(p, p.NewIssue("Commented", vars{"description": "Only rota."}), "La lámpara\n\nestá ROTA.")
	p.NewIssue("Long", vars{"description": strings.Repeat("Größe… ", 50) + "Lámpara rota" + strings.Repeat(" etcetera", 50)})
	p.NewIssue("Lámpara rota", vars{"description": "Nothing more."})
	snippets := p.Do(`{ searchIssues(query: "rota lampara") { edges { snippet } } }`).Get("searchIssues.edges.#.snippet")
	assert.Equal(t, []any{
		nil, "…" + strings.Repeat("Größe… ", 8) + "Lámpara rota" + strings.Repeat(" etcetera", 14) + "…", "La lámpara está ROTA.",
	}, snippets.Value())
}
