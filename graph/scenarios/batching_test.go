package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAliasesShareTheirStatements(t *testing.T) {
	p := newProject(t)
	const fields = `{ key description parent { description } links { issue { key } } attachments { id } customFields { id }
		comments(first: 5) { totalCount nodes { body } } activity { nodes { kind } } children { totalCount } }`
	var aliases []string
	for n := range 20 {
		story := p.NewIssue("Story", vars{"typeId": p.Types["Story"], "description": fmt.Sprint("Story ", n)})
		task := p.NewIssue("Task", vars{"typeId": p.Types["Task"], "parentId": story})
		p.do("createComment", vars{"issueId": task, "body": fmt.Sprint("Comment ", n)})
		aliases = append(aliases, fmt.Sprintf(`a%d: issue(id: "WEB-%d") %s`, n, 2*n+2, fields))
	}
	// The other root fields end early, fail or need no resolver. None may hold up a batch or split one.
	query := func(n int) string {
		return `{ __typename __type(name: "Issue") { name } viewer { id } none: issue(id: "WEB-999") { key }
			refused: workspace(id: "!") { id } skipped: viewer @skip(if: true) { id } ` + strings.Join(aliases[:n], " ") + `}`
	}
	statements := func(n int) int64 {
		before := p.DB.Statements()
		p.Send(query(n))
		return p.DB.Statements() - before
	}

	together := p.Send(query(20))
	require.Len(t, together.Get("errors").Array(), 1)
	for n, alias := range aliases {
		name := fmt.Sprint("a", n)
		assert.Equal(t, p.Do("{"+alias+"}").Get(name).Raw, together.Get("data."+name).Raw)
		assert.Equal(t, fmt.Sprint("Comment ", n), together.Get("data."+name+".comments.nodes.0.body").Str)
	}
	few := statements(2)
	for range 20 {
		require.Equal(t, few, statements(20))
	}
}

func TestAliasesWithOtherArgumentsGetTheirOwnPages(t *testing.T) {
	p := newProject(t)
	id := p.NewIssue("Talk")
	for _, body := range []string{"One", "Two"} {
		p.do("createComment", vars{"issueId": id, "body": body})
	}
	data := p.Do(`query($n: Int) {
		a: issue(id: "WEB-1") { comments(first: 1) { nodes { body } } }
		b: issue(id: "WEB-1") { comments(first: $n) { nodes { body } } }
		c: issue(id: "WEB-1") { comments(last: 1) { nodes { body } } } }`, vars{"n": 2})
	assert.JSONEq(t, `[["One"], ["One", "Two"], ["Two"]]`, data.Get("@values.#.comments.nodes.#.body").Raw)
}
