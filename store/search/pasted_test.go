package search_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store/fault"
)

func finds(t *testing.T, p *graphtest.Project, cases map[string][]string) {
	t.Helper()
	for query, want := range cases {
		assert.Equal(t, want, walk(p.Client, vars{"query": query, "first": 1}), query)
		assert.Equal(t, len(want), count(p.Client, query), query)
	}
}

func TestPastedTextFindsTheIssueThatHoldsIt(t *testing.T) {
	p := graphtest.New(t).NewProject("WEB")
	p.NewIssue("[JDK 11] mvn package -Pdocs fails")
	p.NewIssue("[JDK 11] mvn package fails", vars{"priority": "HIGH"})
	p.NewIssue("-Pdocs: [JDK 11] mvn package fails")
	remark(p, p.NewIssue("Jackson upgrade"), "Request failed status:500 with priority:high")
	finds(t, p, map[string][]string{
		"[JDK 11] mvn package -Pdocs fails": {"WEB-2", "WEB-1"}, "mvn -Pdocs": {"WEB-2"},
		"Request failed status:500": {"WEB-4"}, "priority:high": {"WEB-4", "WEB-2"},
		`"jackson upgrade`: {"WEB-4"}, `upgrade jackson"`: {"WEB-4"}, "jackson)": {"WEB-4"},
	})
	delegating, _ := delegate(t, p, patience)
	finds(t, delegating, map[string][]string{"failed status:500": {"WEB-4"}})

	p.Fails(fault.InvalidInput, searchIssues, vars{"query": "Request failed status:501"})
	viewerOf(p.NewProject("OPS")).Fails(fault.InvalidInput, searchIssues, vars{"query": "failed status:500"})
	p.Mutate("deleteIssue", vars{"id": "WEB-4"}, "__typename")
	p.Fails(fault.InvalidInput, searchIssues, vars{"query": "failed status:500"})
}

func TestWordsUnderOrAndMinusMatchComments(t *testing.T) {
	p := graphtest.New(t).NewProject("WEB")
	remark(p, p.NewIssue("One"), "A quokka")
	remark(p, p.NewIssue("Two"), "A quokka and a wombat")
	p.NewIssue("Numbat")
	finds(t, p, map[string][]string{
		"quokka OR numbat": {"WEB-3", "WEB-2", "WEB-1"}, "quokka -wombat": {"WEB-1"},
		"wombat quokka OR 3": {"WEB-3", "WEB-2"}, "-(wombat quokka)": {"WEB-3", "WEB-1"},
	})
	assert.Equal(t, "A quokka", p.Do(`{ searchIssues(query: "quokka OR numbat") { edges { snippet } } }`).Get("searchIssues.edges.2.snippet").Str)
	assert.Empty(t, walk(p.Client, vars{"query": "two", "filter": vars{"query": "quokka OR numbat"}}), "a filter reads no comments")

	delegating, service := delegate(t, p, patience)
	service.rank(idOf(p, "WEB-2"), idOf(p, "WEB-1"))
	assert.Equal(t, []string{"WEB-1"}, walk(delegating.Client, vars{"query": "quokka -wombat"}))
}
