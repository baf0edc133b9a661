package selection_test

import (
	"testing"

	"github.com/docket/docket/graph/graphtest"
)

const card = `{ id key title rank priority status { id name } type { id name } assignee { id name }
	labels { id name } customFields { id display field { id name } } }`

// hotReads returns a board of 250 cards and one issue, as queries, with the project that they read.
func hotReads(t testing.TB) (p *graphtest.Project, board, oneIssue string) {
	p = graphtest.New(t).NewProject("WEB")
	furnish(p, 125)
	return p, `{ board(id: "` + p.Board + `") { columns { name issues(first: 125) { totalCount nodes ` + card + ` } } } }`,
		`{ issue(id: "WEB-130") ` + card + ` }`
}

func BenchmarkReads(b *testing.B) {
	p, board, oneIssue := hotReads(b)
	for name, query := range map[string]string{"board": board, "issue": oneIssue} {
		p.Do(query)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				p.Send(query)
			}
		})
	}
}
