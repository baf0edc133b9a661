package selection_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/docket/docket/graph"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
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

// everyField answers a selection on Issue for each field of each type that an issue leads to, by the shortest way.
func everyField(schema *ast.Schema) map[string]string {
	selections := map[string]string{}
	ways := map[string]string{"Issue": "%s"}
	for queue := []string{"Issue"}; len(queue) > 0; queue = queue[1:] {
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

func TestStatementsDoNotGrowWithTheCards(t *testing.T) {
	client := graphtest.New(t)
	big := client.NewProject("BIG")
	furnish(big, 250)
	// On one board all the cards have one project, which could hide a statement for each project, space or sprint.
	var others []string
	for n := range 10 {
		others = append(others, fmt.Sprintf(`"P%d"`, n))
		furnish(client.NewProject(fmt.Sprint("P", n)), 5)
	}
	lists := map[string]string{
		"a board": `{ board(id: "` + big.Board + `") { columns { issues(first: %d) { nodes { %s } } } } }`,
		"many projects": `{ issues(first: %d, filter: {project: {in: [` + strings.Join(others, ",") +
			`]}, parent: {isEmpty: false}}) { nodes { %s } } }`,
	}

	fields := everyField(graph.Schema())
	require.Contains(t, fields, "Comment.author")
	for field, selection := range fields {
		for name, list := range lists {
			statements := func(cards int) int64 {
				before := client.DB.Statements()
				response := client.Send(fmt.Sprintf(list, cards, selection))
				if !strings.Contains(selection, `: ""`) { // No argument that is needed could be made up.
					require.Empty(t, response.Get("errors").Raw, selection)
				}
				return client.DB.Statements() - before
			}
			many := statements(250)
			// The first reading of a catalog fills its cache. Where a level holds the same issues as the
			// one above, the loaders have them already, so 250 cards may even take fewer.
			if few := statements(5); many > few {
				assert.LessOrEqual(t, statements(250), few, "%s on %s: %s", field, name, selection)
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
