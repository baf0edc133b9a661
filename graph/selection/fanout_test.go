package selection_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// furnish gives a project so many tasks, each with something in every relation and a parent of its own.
func furnish(p *graphtest.Project, tasks int) {
	label := p.Mutate("createLabel", vars{"spaceId": p.Space, "name": "ui"}, "label { id }").Get("label.id").Str
	sprint := p.Mutate("createSprint", vars{"projectId": p.ID, "name": "One"}, "sprint { id }").Get("sprint.id").Str
	var values []vars
	for kind, value := range map[string]vars{"NUMBER": {"number": 3}, "USER": {"userId": "admin"}, "SINGLE_SELECT": {}} {
		input := vars{"spaceId": p.Space, "name": kind, "type": kind}
		if len(value) == 0 {
			input["options"] = []vars{{"name": "Red"}}
		}
		field := p.Mutate("createCustomField", input, "customField { id options { id } }").Get("customField")
		if len(value) == 0 {
			value["optionId"] = field.Get("options.0.id").Str
		}
		value["fieldId"] = field.Get("id").Str
		values = append(values, value)
		p.Mutate("setCustomFieldEnabled", vars{"projectId": p.ID, "fieldId": value["fieldId"], "enabled": true}, "__typename")
	}
	var stories, children []vars
	var talk strings.Builder
	for n := range tasks {
		story := vars{"id": store.NewID().String(), "projectId": p.ID, "title": fmt.Sprint("Issue ", n), "description": "Text",
			"typeId": p.Types["Story"], "statusId": p.Statuses["Done"], "labelIds": []string{label}, "assigneeId": "admin",
			"sprintId": sprint, "customFields": values}
		task := maps.Clone(story)
		maps.Copy(task, vars{"id": store.NewID().String(), "typeId": p.Types["Task"], "statusId": nil, "parentId": story["id"]})
		stories, children = append(stories, story), append(children, task)
		fmt.Fprintf(&talk, `c%d: createComment(input: {issueId: %[2]q, body: "Hi"}) { __typename }
			l%[1]d: linkIssues(input: {typeId: %[3]q, sourceId: %[2]q, targetId: %[4]q}) { __typename } `,
			n, task["id"], slices.Min(slices.Collect(maps.Values(p.LinkTypes))), story["id"])
	}
	p.Mutate("createIssues", vars{"issues": stories}, "__typename")
	p.Mutate("createIssues", vars{"issues": children}, "__typename")
	p.Do("mutation { " + talk.String() + "}")
}

// everyField answers a selection on a type for each field of each type that it leads to, by the shortest way.
func everyField(schema *ast.Schema, start string) map[string]string {
	selections := map[string]string{}
	ways := map[string]string{start: "%s"}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		owner := queue[0]
		for _, field := range schema.Types[owner].Fields {
			call, of := field.Name+someArguments(schema, field), schema.Types[field.Type.Name()]
			if of.IsLeafType() {
				selections[owner+"."+field.Name] = fmt.Sprintf(ways[owner], call)
				continue
			}
			selections[owner+"."+field.Name] = fmt.Sprintf(ways[owner], call+" { __typename }")
			for _, next := range schema.GetPossibleTypes(of) {
				// Connections of one type come from different statements, and do their work in the fields beneath.
				way := fmt.Sprintf(ways[owner], call+" { ... on "+next.Name+" { %s } }")
				if next.Fields.ForName("pageInfo") != nil {
					for _, part := range next.Fields {
						if part.Name == "totalCount" || part.Name == "nodes" {
							selections[owner+"."+field.Name+"."+part.Name] = strings.Replace(fmt.Sprintf(way, part.Name), "{ nodes }", "{ nodes { __typename } }", 1)
						}
					}
				}
				if ways[next.Name] == "" {
					ways[next.Name], queue = way, append(queue, next.Name)
				}
			}
		}
	}
	return selections
}

func someArguments(schema *ast.Schema, field *ast.FieldDefinition) string {
	var arguments []string
	for _, argument := range field.Arguments {
		switch of := schema.Types[argument.Type.Name()]; {
		case argument.Name == "first":
			arguments = append(arguments, "first: 3")
		case field.Name == "matches":
			arguments = append(arguments, `filter: {text: "issue"}`)
		case !argument.Type.NonNull || argument.DefaultValue != nil:
		case of.Kind == ast.Enum:
			arguments = append(arguments, argument.Name+": "+of.EnumValues[0].Name)
		default:
			arguments = append(arguments, argument.Name+`: ""`)
		}
	}
	if len(arguments) == 0 {
		return ""
	}
	return "(" + strings.Join(arguments, ", ") + ")"
}

func TestStatementsDoNotGrowWithTheParents(t *testing.T) {
	client := graphtest.New(t)
	big := client.NewProject("BIG")
	cursor := big.Do(`{ project(id: "BIG") { changeCursor } }`).Get("project.changeCursor").Str
	furnish(big, 250)
	// The first changes are to the catalogs, and have no issue to load.
	cursor = big.Do(`{ project(id: "BIG") { changes(first: 50, after: "` + cursor + `") { pageInfo { endCursor } } } }`).
		Get("project.changes.pageInfo.endCursor").Str
	var others []string
	for n := range 10 {
		others = append(others, fmt.Sprintf(`"P%d"`, n))
		furnish(client.NewProject(fmt.Sprint("P", n)), 5)
	}
	paged := func(format string) func(int, string) gjson.Result {
		return func(n int, selection string) gjson.Result { return client.Send(fmt.Sprintf(format, n, selection)) }
	}

	for _, list := range []struct {
		name, of, reaches string
		read              func(n int, selection string) gjson.Result
	}{
		{"a board", "Issue", "Comment.author", paged(`{ board(id: "` + big.Board + `") { columns { issues(first: %d) { nodes { %s } } } } }`)},
		// A board's cards all have one project, which could hide a statement for each project, space or sprint.
		{"many projects", "Issue", "Sprint.issues.totalCount", paged(`{ issues(first: %d, filter: {project: {in: [` +
			strings.Join(others, ",") + `]}, parent: {isEmpty: false}}) { nodes { %s } } }`)},
		{"the change log", "Change", "Change.actor", paged(`{ project(id: "BIG") { changes(first: %d, after: "` + cursor + `") { nodes { %s } } } }`)},
		{"workspaces", "Workspace", "TrackerStatus.deadLetters", func(n int, selection string) gjson.Result {
			operator := *client.Actor
			operator.Workspaces = access.Grants{}
			for key := range n {
				operator.Workspaces[fmt.Sprint("w", key)] = access.Operator
			}
			return client.As(&operator).Send(`{ workspaces { ` + selection + ` } }`)
		}},
	} {
		fields := everyField(api.Schema(), list.of)
		require.Contains(t, fields, list.reaches)
		for field, selection := range fields {
			if list.of == "Change" && !strings.HasPrefix(field, "Change.") {
				continue // The board has covered all that an issue leads to.
			}
			statements := func(n int) int64 {
				before := client.DB.Statements()
				response := list.read(n, selection)
				if !strings.Contains(selection, `: ""`) { // An argument that someArguments cannot make up.
					require.Empty(t, response.Get("errors").Raw, selection)
				}
				return client.DB.Statements() - before
			}
			// The first reading of a catalog fills its cache, so a higher count gets a second try. 250 may take
			// fewer than 5, where the loaders have all of a level from the one above.
			if many, few := statements(250), statements(5); many > few {
				assert.LessOrEqual(t, statements(250), few, "%s on %s: %s", field, list.name, selection)
			}
		}
	}
}

func TestAllocationsOfTheBoardAndOfOneIssue(t *testing.T) {
	p := graphtest.New(t).NewProject("WEB")
	furnish(p, 125)
	const card = `{ id key title rank priority status { id name } type { id name } assignee { id name }
		labels { id name } customFields { id display field { id name } } }`
	for query, most := range map[string]float64{
		`{ board(id: "` + p.Board + `") { columns { name issues(first: 125) { totalCount nodes ` + card + ` } } } }`: 10_000,
		`{ issue(id: "WEB-130") ` + card + ` }`: 600,
	} {
		require.Equal(t, 3*strings.Count(p.Do(query).Raw, `"key"`), strings.Count(p.Do(query).Raw, `"display"`))
		assert.LessOrEqual(t, testing.AllocsPerRun(10, func() { p.Send(query) }), most, query)
	}
}
