// Package seed fills a database with believable projects, in the format of the first release, which every later Docket can upgrade.
// Catalogs go through that release's API, and issues are copied straight into the tables, as it would have written them.
package seed

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/store"
)

// Release is the commit whose format is written.
const Release = "7cf5a41"

const people, labels, sprints, completedSprints = 200, 40, 9, 6

// Named is an entry of a catalog.
type Named struct {
	ID      store.ID
	Name    string
	Options List
}

// List is a catalog.
type List []Named

// Get returns the entry with a name, which must be there.
func (l List) Get(name string) Named {
	return l[slices.IndexFunc(l, func(n Named) bool { return n.Name == name })]
}

// Column is a column of a board.
type Column struct {
	ID       store.ID
	Statuses List
}

// Project is a project, as the API describes it.
type Project struct {
	ID    store.ID
	Key   string
	Space struct {
		ID                                                    store.ID
		Statuses, IssueTypes, Labels, CustomFields, LinkTypes List
	}
	Sprints List
	Boards  []struct {
		ID      store.ID
		Columns []Column
	}
	Users List
}

// ActiveSprint follows the completed sprints, and the planned ones follow it.
func (p *Project) ActiveSprint() Named { return p.Sprints.Get(sprintName(completedSprints)) }

func sprintName(n int) string { return fmt.Sprint("Sprint ", n+1) }

// Describe reads a project and its catalogs. The earlier a label or a user is listed, the more issues have it.
func Describe(ctx context.Context, api load.Endpoint, key string) (*Project, error) {
	var data struct {
		Project Project
		Users   struct{ Nodes List }
	}
	err := api.Query(ctx, `query ($key: ID!) { users(first: 250) { nodes { id name } } project(id: $key) {
		id key sprints { id name } boards { id columns { id statuses { id name } } }
		space { id statuses { id name } issueTypes { id name } labels { id name } linkTypes { id name }
			customFields { id name options { id name } } } } }`, load.Variables{"key": key}, &data)
	data.Project.Users = store.Filter(data.Users.Nodes, func(u Named) bool { return strings.HasPrefix(u.Name, "Engineer") })
	return &data.Project, err
}

// builder sends mutations until one fails.
type builder struct {
	ctx context.Context
	api load.Endpoint
	err error
}

type object = map[string]any

// do runs a mutation, and returns the id of the named part of its payload.
func (b *builder) do(mutation, part string, input object) store.ID {
	var data struct{ Payload struct{ Part Named } }
	if b.err == nil {
		b.err = b.api.Query(b.ctx, fmt.Sprintf("mutation ($input: %s%sInput!) { payload: %s(input: $input) { part: %s { id } } }",
			strings.ToUpper(mutation[:1]), mutation[1:], mutation, part), object{"input": input}, &data)
	}
	return data.Payload.Part.ID
}

func (b *builder) furnish(space store.ID) {
	for n := range people {
		b.do("upsertUser", "user", object{"subject": fmt.Sprint("engineer-", n), "name": fmt.Sprintf("Engineer %03d", n),
			"email": fmt.Sprintf("engineer-%d@example.com", n)})
	}
	for _, name := range words[:labels] {
		b.do("createLabel", "label", object{"spaceId": space, "name": name, "color": "#3b82f6"})
	}
	for _, f := range fields {
		input := object{"spaceId": space, "name": f.name, "type": f.kind}
		if f.options != nil {
			input["options"] = store.Map(f.options, func(name string) object { return object{"name": name} })
		}
		b.do("createCustomField", "customField", input)
	}
}

// NewProject makes an empty project with a board and sprints. A space's first also brings its people, labels and fields.
func NewProject(ctx context.Context, api load.Endpoint, space store.ID, key string) (*Project, error) {
	b := &builder{ctx: ctx, api: api}
	id := b.do("createProject", "project", object{"spaceId": space, "key": key, "name": "Project " + key})
	if b.err != nil {
		return nil, b.err
	}
	p, err := Describe(ctx, api, key)
	if err == nil && len(p.Space.Labels) == 0 {
		b.furnish(space)
		p, err = Describe(ctx, api, key)
	}
	if err != nil {
		return nil, err
	}
	for _, f := range p.Space.CustomFields {
		b.do("setCustomFieldEnabled", "project", object{"projectId": id, "fieldId": f.ID, "enabled": true})
	}
	b.do("createBoard", "board", object{"projectId": id, "name": "Board", "columns": store.Map(
		[][]string{{"Backlog"}, {"To Do"}, {"In Progress"}, {"Code Review", "QA Review"}, {"Done"}}, func(names []string) object {
			ids := store.Map(names, func(name string) store.ID { return p.Space.Statuses.Get(name).ID })
			return object{"name": names[0], "statusIds": ids, "primaryStatusId": ids[0]}
		})})
	for n := range sprints {
		sprint := object{"id": b.do("createSprint", "sprint", object{"projectId": id, "name": sprintName(n)})}
		if n <= completedSprints {
			b.do("startSprint", "sprint", sprint)
		}
		if n < completedSprints {
			b.do("completeSprint", "sprint", sprint)
		}
	}
	if b.err != nil {
		return nil, b.err
	}
	return Describe(ctx, api, key)
}
