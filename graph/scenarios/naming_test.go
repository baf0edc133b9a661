package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

func TestAFilterNamesPeopleAsItsViewDoes(t *testing.T) {
	p := newProject(t)
	p.do("upsertUser", vars{"subject": "u1", "name": "Ana Pérez", "email": "ana@example.com"})
	p.do("upsertUser", vars{"subject": "ben@example.com", "name": "Benno"})
	field, _ := p.field("Tester", "USER")
	hers := p.NewIssue("A", vars{"assigneeId": "u1", "customFields": vars{"fieldId": field, "userId": "u1"}})
	his := p.NewIssue("B", vars{"assigneeId": "ben@example.com"})
	const list = `query($filter: IssueFilter) { issues(filter: $filter) { nodes { key } } }`
	listed := func(filter vars) []string { return texts(p.Do(list, vars{"filter": filter}).Get("issues.nodes.#.key")) }

	for want, filters := range map[string][]vars{
		hers: {{"assignee": in("ANA@example.com")}, {"customField": vars{"fieldId": field, "user": in("ana pérez")}}},
		his:  {{"not": vars{"assignee": in("Ana Pérez")}}, {"assignee": in("Benno")}, {"assignee": in("ben@example.com")}},
	} {
		for _, filter := range filters {
			assert.Equal(t, []string{want}, listed(filter), filter)
			view := p.Mutate("createView", vars{"name": "View", "filter": filter}, "view { id }").Get("view.id").Str
			assert.Equal(t, []string{want}, readView(p.Client, view)[1:], filter)
		}
	}
	assert.Empty(t, listed(vars{"assignee": in("nobody", "", store.NewID().String())}))
	assert.Empty(t, listed(vars{"project": in("NONE")}))
	for _, filter := range []vars{{"assignee": in("Ana Peres")}, {"reporter": in("eve@example.com")}, {"project": in("Web site")}} {
		p.Fails(fault.InvalidInput, list, vars{"filter": filter})
	}
}

func TestSharingAViewKeepsWhatTheTokenCannotSee(t *testing.T) {
	p := newProject(t)
	far := p.elsewhere("FAR")
	far.add("Label", "remote")
	far.field("Size", "NUMBER")
	key := far.NewIssue("A", vars{"labelIds": "remote", "customFields": vars{"fieldId": "Size", "number": 3}})
	const query = "project:FAR label:remote Size:3 has:Size id:FAR-1"
	view := saveView(p.Client, nil, query)
	p.Refused(fault.InvalidInput, "updateView", vars{"id": view, "spaceId": p.Space})
	p.as("admin", access.Admin).Mutate("updateView", vars{"id": view, "spaceId": p.Space}, "__typename")
	p.do("updateView", vars{"id": view, "spaceId": nil})
	assert.Equal(t, []string{query, key}, readView(p.Client, view))
}

func TestParentsAndSprintsNameAnArchivedProjectAndExclusionsDoNot(t *testing.T) {
	p := newProject(t)
	old := p.sibling("OLD")
	current := p.NewIssue("Old news")
	child := old.NewIssue("Old child", vars{"parentId": old.NewIssue("Old epic", vars{"typeId": "Epic"}), "sprintId": old.sprint("Last")})
	p.do("updateProject", vars{"id": old.ID, "archived": true})
	for query, want := range map[string]string{
		"parent:OLD-1": child, "ancestor:OLD-1": child, "sprint:Last": child,
		"-(project:OLD is:closed) old": current, "-parent:OLD-1": current, "-sprint:Last": current, "-(id:OLD-1 is:closed)": current,
	} {
		assert.Equal(t, []string{want}, readView(p.Client, saveView(p.Client, nil, query))[1:], query)
		found := p.Do(`query($query: String!) { searchIssues(query: $query) { nodes { key } } }`, vars{"query": query})
		assert.Equal(t, []string{want}, texts(found.Get("searchIssues.nodes.#.key")), query)
	}
}
