package selection_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store/access"
)

// everyField returns a selection on a type for each field of each type that it leads to, by the shortest way.
// The field under test has the alias "probe". An argument that has to make sense is taken from known.
func everyField(t *testing.T, schema *ast.Schema, start string, known map[string]string) map[string]string {
	selections := map[string]string{}
	probe := func(way, call string, of *ast.Definition) string {
		if !of.IsLeafType() {
			call += " { __typename }"
		}
		return fmt.Sprintf(way, "probe: "+call)
	}
	ways := map[string]string{start: "%s"}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		owner := queue[0]
		for _, field := range schema.Types[owner].Fields {
			name := owner + "." + field.Name
			arguments, given := known[name]
			if !given {
				arguments = someArguments(t, schema, field)
			} else if arguments == leaveOut {
				continue
			}
			call, of := field.Name+arguments, schema.Types[field.Type.Name()]
			if selections[name] = probe(ways[owner], call, of); of.IsLeafType() {
				continue
			}
			for _, next := range schema.GetPossibleTypes(of) {
				way := fmt.Sprintf(ways[owner], call+" { ... on "+next.Name+" { %s } }")
				// Connections of one type come from different statements, and do their work in the fields beneath.
				for _, part := range next.Fields {
					if next.Fields.ForName("pageInfo") != nil && (part.Name == "totalCount" || part.Name == "nodes") {
						selections[name+"."+part.Name] = probe(way, part.Name, schema.Types[part.Type.Name()])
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

// leaveOut stands for arguments that no value fits in one list. Another list must cover the field.
const leaveOut = "-"

func someArguments(t *testing.T, schema *ast.Schema, field *ast.FieldDefinition) string {
	var arguments []string
	for _, argument := range field.Arguments {
		switch of := schema.Types[argument.Type.Name()]; {
		case argument.Name == "first":
			arguments = append(arguments, "first: 3")
		case field.Name == "matches":
			arguments = append(arguments, `filter: {text: "issue"}`)
		case !argument.Type.NonNull || argument.DefaultValue != nil:
		default:
			require.Equal(t, ast.Enum, of.Kind, "give everyField a value for %s(%s:)", field.Name, argument.Name)
			arguments = append(arguments, argument.Name+": "+of.EnumValues[0].Name)
		}
	}
	if len(arguments) == 0 {
		return ""
	}
	return "(" + strings.Join(arguments, ", ") + ")"
}

// countResults counts the probes of a selection that found something. A relation must hold an object.
// A scalar counts even when it is null, since its parent is there.
func countResults(selection string, data gjson.Result) int {
	if strings.Contains(selection, "__typename") {
		return strings.Count(data.Raw, `"probe":{`) + strings.Count(data.Raw, `"probe":[{`)
	}
	return strings.Count(data.Raw, `"probe":`)
}

func TestStatementsDoNotGrowWithTheParents(t *testing.T) {
	client := graphtest.New(t)
	big := client.NewProject("BIG")
	cursor := big.Do(`{ project(id: "BIG") { changeCursor } }`).Get("project.changeCursor").Str
	furnishFully(big, 250)
	// The first changes are to the catalogs, and have no issue to load.
	cursor = big.Do(`{ project(id: "BIG") { changes(first: 50, after: "` + cursor + `") { pageInfo { endCursor } } } }`).
		Get("project.changes.pageInfo.endCursor").Str
	var others []string
	for n := range 10 {
		others = append(others, fmt.Sprintf(`"P%d"`, n))
		furnishFully(client.NewProject(fmt.Sprint("P", n)), 5)
	}
	filed := client.NewProject("OPS")
	for n := range 10 {
		furnishWorkspace(filed, fmt.Sprint("w", n))
	}
	withViews := map[int]string{5: furnishViews(client.NewProject("FEW"), 5), 250: furnishViews(client.NewProject("MANY"), 20)}
	paged := func(format string) func(int, string) gjson.Result {
		return func(n int, selection string) gjson.Result { return client.Do(fmt.Sprintf(format, n, selection)) }
	}
	changes := `(first: 3, after: "` + cursor + `")`

	// covered says, for each field, whether some list had more results for it with more parents.
	covered := map[string]bool{}
	for _, list := range []struct {
		name, of, changes string
		only              string // the start of the fields' names, where the board has covered the others
		read              func(n int, selection string) gjson.Result
	}{
		{"a board", "Issue", changes, "", paged(`{ board(id: "` + big.Board + `") { columns { issues(first: %d) { nodes { %s } } } } }`)},
		// A board's cards all have one project, which could hide a statement for each project, space or sprint.
		{"many projects", "Issue", leaveOut, "", paged(`{ issues(first: %d, filter: {project: {in: [` +
			strings.Join(others, ",") + `]}, parent: {isEmpty: false}}) { nodes { %s } } }`)},
		{"the change log", "Change", changes, "Change.", paged(`{ node(id: "` + big.ID + `") { ... on Project {
			changes(first: %d, after: "` + cursor + `") { nodes { %s } } } } }`)},
		{"the trash", "Issue", changes, "Issue.deletedParent", paged(`{ project(id: "BIG") { deletedIssues(first: %d) { nodes { %s } } } }`)},
		{"views", "View", leaveOut, "View.", func(n int, selection string) gjson.Result {
			return client.Do(`{ views(spaceId: "` + withViews[n] + `") { ` + selection + ` } }`)
		}},
		{"workspaces", "Workspace", leaveOut, "", func(n int, selection string) gjson.Result {
			operator := *client.Actor
			operator.Workspaces = access.Grants{}
			for key := range n {
				operator.Workspaces[fmt.Sprint("w", key)] = access.Operator
			}
			return client.As(&operator).Do(`{ workspaces { ` + selection + ` } }`)
		}},
	} {
		known := map[string]string{"Project.changes": list.changes, "Issue.activity": "(first: 10)"}
		for field, selection := range everyField(t, api.Schema(), list.of, known) {
			if !strings.HasPrefix(field, list.only) {
				continue
			}
			read := func(n int) (statements int64, results int) {
				before := client.DB.Statements()
				data := list.read(n, selection)
				return client.DB.Statements() - before, countResults(selection, data)
			}
			many, manyResults := read(250)
			few, fewResults := read(5)
			covered[field] = covered[field] || fewResults > 0 && manyResults > fewResults
			// The first reading of a catalog fills its cache, so a higher count gets a second try. 250 may take
			// fewer than 5, where the loaders have all of a level from the one above.
			// Each view has a filter of its own. A limit bounds how many are listed, which package scenarios tests.
			if many > few && !strings.HasPrefix(field, "View.issues") {
				many, _ = read(250)
				assert.LessOrEqual(t, many, few, "%s on %s: %s", field, list.name, selection)
			}
		}
	}

	for _, field := range slices.Sorted(maps.Keys(covered)) {
		assert.True(t, covered[field], "%s found too little to show a fan-out: add data for it in furnish_test.go", field)
	}
	for owner := range reflect.TypeFor[exec.ResolverRoot]().Methods() {
		if def := api.Schema().Types[owner.Name]; !slices.Contains([]string{"Query", "Mutation", "Subscription"}, def.Name) {
			for _, field := range def.Fields {
				assert.Contains(t, covered, def.Name+"."+field.Name, "no list of this test leads to it")
			}
		}
	}
}

func TestArgumentsBeneathAnInterfaceDoNotFanOut(t *testing.T) {
	p := graphtest.New(t).NewProject("WEB")
	furnish(p, 10)
	const issues = `{ issues(first: 20) { nodes { children(first: 2) { nodes { comments(first: 2) { totalCount nodes { body } } } } } } }`
	read := func(root string) (int64, string) {
		p.Do(root)
		before := p.DB.Statements()
		data := p.Do(root).Raw
		return p.DB.Statements() - before, data
	}
	direct, want := read(`{ it: project(id: "WEB") ` + issues + ` }`)
	byNode, got := read(`{ it: node(id: "` + p.ID + `") { ... on Project ` + issues + ` } }`)
	assert.Equal(t, 10, strings.Count(got, `"body"`))
	assert.Equal(t, want, got)
	assert.Equal(t, direct+1, byNode, "node takes one statement to find the kind")
}

func TestAllocationsOfTheBoardAndOfOneIssue(t *testing.T) {
	p, board, oneIssue := hotReads(t)
	for query, most := range map[string]float64{board: 10_000, oneIssue: 600} {
		require.Equal(t, 3*strings.Count(p.Do(query).Raw, `"key"`), strings.Count(p.Do(query).Raw, `"display"`))
		assert.LessOrEqual(t, testing.AllocsPerRun(10, func() { p.Send(query) }), most, query)
	}
}
