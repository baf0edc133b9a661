package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

// saveView saves a query, in a space or with nil in private, and returns the view's id.
func saveView(c *graphtest.Client, space any, query string) string {
	c.T.Helper()
	return c.Mutate("createView", vars{"name": "View", "spaceId": space, "filter": vars{"query": query}}, "view { id }").Get("view.id").Str
}

// readView returns a view's query, followed by the keys of its issues.
func readView(c *graphtest.Client, id string) []string {
	c.T.Helper()
	return texts(c.Do(`{ view(id: "` + id + `") { query issues { nodes { key } } } }`).Get("view.[query,issues.nodes.#.key]|@flatten"))
}

func TestAViewFollowsRenamesAndReplacements(t *testing.T) {
	p := newProject(t)
	label, first, second := p.add("Label", "ui"), p.sprint("One"), p.sprint("Two")
	p.add("Label", "front")
	field, options := p.field("Severity", "SINGLE_SELECT", "High", "Top")
	key := p.NewIssue("A:"+label, vars{
		"typeId": "Bug", "statusId": "To Do", "labelIds": label, "sprintId": first, "customFields": vars{"fieldId": field, "optionId": "High"},
	})
	p.do("linkIssues", vars{"typeId": "duplicates", "sourceId": key, "targetId": p.NewIssue("B")})
	ana := p.as("ana", access.Viewer)
	view := saveView(ana, nil, `type:bug status:"to do" label:ui sprint:One link:duplicates severity:high "a:`+label+`"`)

	p.do("updateLabel", vars{"id": label, "name": "user interface"})
	p.do("updateCustomField", vars{"id": field, "name": "Due"})
	assert.Equal(t, []string{`type:Bug status:"To Do" label:"user interface" sprint:One link:duplicates "Due":High "a:` + label + `"`, key}, readView(ana, view))

	p.do("deleteBoard", vars{"id": p.Board})
	p.do("deleteIssueType", vars{"id": "Bug", "replacementId": "Task"})
	p.do("deleteStatus", vars{"id": "To Do", "replacementId": "Backlog"})
	p.do("deleteLabel", vars{"id": label, "replacementId": "front"})
	p.do("deleteSprint", vars{"id": first, "moveToSprintId": second})
	p.do("deleteLinkType", vars{"id": "duplicates", "replacementId": "blocks"})
	p.do("updateCustomField", vars{
		"id": field, "options": vars{"id": options["Top"], "name": "Top"}, "optionMappings": vars{"fromId": options["High"], "toId": options["Top"]},
	})
	assert.Equal(t, []string{`type:Task status:Backlog label:front sprint:Two link:blocks "Due":Top "a:` + label + `"`, key}, readView(ana, view))
}

func TestWhatIsDeletedMatchesNothingInAViewAndShowsAsSuch(t *testing.T) {
	p := newProject(t)
	p.add("Label", "ui")
	p.field("Size", "NUMBER")
	key := p.NewIssue("A", vars{"labelIds": "ui", "customFields": vars{"fieldId": "Size", "number": 3}})
	with, without := saveView(p.Client, p.Space, "label:ui OR Size:3"), saveView(p.Client, p.Space, "-label:ui")
	p.do("updateView", vars{"id": without, "orderBy": vars{"field": "CUSTOM_FIELD", "customFieldId": "Size"}})
	p.do("deleteLabel", vars{"id": "ui", "removeFromIssues": true})
	p.do("deleteCustomField", vars{"id": "Size", "deleteValues": true})
	p.patch(key, vars{"addLabelIds": p.add("Label", "ui")})

	assert.Equal(t, []string{"label:@deleted OR has:@deleted"}, readView(p.Client, with))
	assert.Empty(t, p.found("label:@deleted OR has:@deleted"))
	assert.Equal(t, []string{"-label:@deleted", key}, readView(p.Client, without))
}

func TestASharedViewIsConfinedToItsSpaceAndMeansWhatItMeansToItsReader(t *testing.T) {
	p := newProject(t)
	far, ana := p.elsewhere("FAR"), p.as("ana", access.Viewer)
	ana.Do("{ viewer { id } }")
	first, second := p.sprint("One"), p.sprint("Two")
	mine := p.NewIssue("Mine", vars{"assigneeId": "@me", "sprintId": first, "dueDate": "2020-01-01"})
	hers := p.NewIssue("Hers", vars{"assigneeId": "ana", "sprintId": second, "dueDate": "2020-01-01"})
	far.NewIssue("Far", vars{"assigneeId": "@me", "sprintId": far.sprint("One"), "dueDate": "2020-01-01"})
	far.do("startSprint", vars{"id": far.sprint("Now")})
	far.patch("FAR-1", vars{"sprintId": "Now"})

	const query = "assignee:@me sprint:active due:<today status:Backlog"
	view := saveView(p.Client, p.Space, query)
	p.do("startSprint", vars{"id": first})
	assert.Equal(t, []string{query, mine}, readView(p.Client, view))
	assert.Equal(t, []string{query}, readView(ana, view))
	p.do("completeSprint", vars{"id": first})
	p.do("startSprint", vars{"id": second})
	assert.Equal(t, []string{query, hers}, readView(ana, view))

	assert.Equal(t, []string{"", mine, hers}, readView(p.Client, saveView(p.Client, p.Space, "")))
	p.do("updateView", vars{"id": view, "spaceId": nil})
	assert.Equal(t, []string{query, "FAR-1"}, readView(p.Client, view))
	assert.Empty(t, readView(ana, view))
}

func TestAViewLeavesOutArchivedProjectsUnlessItAsksForThem(t *testing.T) {
	p := newProject(t)
	old := p.sibling("OLD")
	current, archived := p.NewIssue("A"), old.NewIssue("B")
	p.do("updateProject", vars{"id": old.ID, "archived": true})
	for query, want := range map[string]string{"is:open": current, "is:archived": archived, "project:OLD": archived} {
		assert.Equal(t, []string{query, want}, readView(p.Client, saveView(p.Client, p.Space, query)))
	}
}

func TestNoViewShowsANameThatItsReaderMayNotSee(t *testing.T) {
	p := newProject(t)
	far := p.elsewhere("FAR")
	label := far.add("Label", secret)
	far.field(secret, "TEXT")
	far.NewIssue("A")
	p.do("upsertUser", vars{"subject": "spy", "name": "Spy"})
	p.Refused(fault.InvalidInput, "createView", vars{"name": "View", "spaceId": p.Space, "filter": vars{"query": "label:" + secret}})
	assert.Equal(t, []string{"label:@deleted"}, readView(p.Client, saveView(p.Client, p.Space, "label:"+label)))

	const query = "label:Classified project:FAR parent:FAR-1 Classified:\"x\" assignee:spy"
	private := saveView(p.Client, nil, query)
	assert.Equal(t, []string{query}, readView(p.Client, private))
	const hidden = "label:@deleted project:@deleted parent:@deleted has:@deleted assignee:"
	assert.Equal(t, []string{hidden + "spy"}, readView(p.as("admin", access.Admin), private))
	assert.Equal(t, []string{hidden + "@deleted"}, readView(p.As(&access.Actor{Tenant: "acme", Subject: "admin"}), private))
}

func TestAViewBelongsToItsOwner(t *testing.T) {
	p := newProject(t)
	p.fill(3, nil)
	ana, ben := p.as("ana", access.Member), p.as("ben", access.Member)
	private, shared := saveView(ana, nil, ""), saveView(ana, p.Space, "")
	assert.ElementsMatch(t, []string{private, shared}, texts(ana.Do("{ views { id } }").Get("views.#.id")))
	assert.Equal(t, []string{shared}, texts(p.Do("{ views { id } }").Get("views.#.id")))
	assert.Equal(t, "null", p.Do(`{ node(id: "`+private+`") { id } }`).Get("node").Raw)
	p.Refused(fault.NotFound, "deleteView", vars{"id": private})
	ben.Refused(fault.Forbidden, "updateView", vars{"id": shared, "name": "Mine"})
	p.Refused(fault.Forbidden, "updateView", vars{"id": shared, "spaceId": nil})

	changed := p.Mutate("updateView", vars{"id": shared, "name": "Newest", "orderBy": vars{"field": "NUMBER", "direction": "DESC"}},
		`view { name owner { subject } space { id } orderBy { field } issues(filter: {query: "-WEB-2"}) { nodes { key } } }`)
	assert.Equal(t, []string{"Newest", "ana", p.Space, "NUMBER", "WEB-3", "WEB-1"},
		texts(changed.Get("view.[name,owner.subject,space.id,orderBy.field,issues.nodes.#.key]|@flatten")))
	ana.Mutate("deleteView", vars{"id": private}, "deletedId")
	p.do("deleteView", vars{"id": shared})
	assert.Empty(t, ana.Do("{ views { id } }").Get("views").Array())
}

func TestViewsAreLimitedInNumberAndSize(t *testing.T) {
	p := newProject(t)
	ids := store.Map(make([]int, 500), func(int) string { return store.NewID().String() })
	p.Refused(fault.LimitExceeded, "createView", vars{"name": "Long", "filter": vars{"label": in(ids...)}})
	p.Refused(fault.InvalidInput, "createView", vars{"name": " ", "filter": vars{}})
	var hundred strings.Builder
	for n := range 100 {
		fmt.Fprintf(&hundred, `v%d: createView(input: $input) { __typename } `, n)
	}
	for _, space := range []any{nil, p.Space} {
		input := vars{"name": "View", "spaceId": space, "filter": vars{}}
		p.Do("mutation($input: CreateViewInput!) { "+hundred.String()+"}", vars{"input": input})
		p.Refused(fault.LimitExceeded, "createView", input)
	}
	saveView(p.as("ana", access.Viewer), nil, "")

	before := p.DB.Statements()
	assert.Len(t, p.Do("{ views { query issues { totalCount } } }").Get("views").Array(), 200)
	assert.LessOrEqual(t, p.DB.Statements()-before, int64(200+20))
	p.Fails(fault.LimitExceeded, "{ views { a: issues { totalCount } b: issues { totalCount } } }")
}
