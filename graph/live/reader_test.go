package live_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

func TestAFilterInAStreamMeansWhatItMeansToEachSubscriber(t *testing.T) {
	b := newBoard(t)
	far := b.NewProject("FAR")
	b.Mutate("createLabel", vars{"spaceId": far.Space, "name": "far"}, "__typename")
	ana, ben := viewer("ana", b.Space, far.Space), viewer("ben", b.Space, far.Space)
	ana.Zone, ben.Zone = "Pacific/Kiritimati", "Pacific/Pago_Pago"

	const stream = `subscription($id: ID!, $filter: IssueFilter!) { projectChanges(projectId: $id) { issue { ...Match } } }
		fragment Match on Issue { matches(filter: $filter) }`
	sockets := map[*graphtest.Socket]bool{}
	for _, filter := range []vars{
		{"assignee": vars{"in": "@me"}}, {"or": vars{"query": "assignee:@me"}}, {"query": "due:<=today"},
		{"assignee": vars{"in": []string{"@me"}}, "not": vars{"label": vars{"in": "far"}}},
	} {
		for _, actor := range []*access.Actor{ana, ben} {
			s := b.connect(actor)
			s.Subscribe(stream, vars{"id": b.ID, "filter": filter})
			s.Sync()
			sockets[s] = actor == ana
		}
	}
	b.NewIssue("A", vars{"assigneeId": "ana", "dueDate": store.DateOf(time.Now().In(ana.Location()))})
	for s, want := range sockets {
		assert.Equal(t, want, s.Change().Get("issue.matches").Bool())
	}
}
