package demo_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/docket/docket/graph/examples"
	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/server"
	"github.com/docket/docket/server/demo"
	"github.com/docket/docket/server/envtest"
	"github.com/docket/docket/server/servertest"
)

func withDemo(cfg *server.Config) { cfg.Demo = true }

// An example that shows a refusal says so in its comment.
var refusal = regexp.MustCompile(`is refused with ([A-Z_]+)`)

// promised holds, by gjson path, what the examples' comments lead a reader to expect of the first run.
var promised = map[string]map[string]string{
	"Board": {"project.boards.0.columns.#.issues.totalCount": `[22,4,4,3,5]`},
	"Drag": {
		"moveIssue.toColumn.issues.nodes.#.key": `["WEB-3","WEB-5","WEB-9","WEB-14"]`,
		"moveIssue.issue.activity.nodes.1":      `{"kind":"STATUS_CHANGED","from":{"text":"To Do"},"to":{"text":"Code Review"}}`,
	},
	"Issue": {
		"issue.customFields.#.display":       `["Critical","212"]`,
		"issue.comments.nodes.#.author.name": `["Demo Tester","Demo Backend"]`,
		"issue.attachments.#.fileName":       `["basket.log"]`,
		"issue.links.#.issue.key":            `["WEB-24","WEB-2"]`,
		"transferred.key":                    `"OPS-4"`,
	},
	"Create":   {"createIssue.issue.key": `"WEB-41"`, "updateIssue.issue.customFields.#.display": `["wallet-payments"]`},
	"Filter":   {"issues.nodes.#.key": `["WEB-6","WEB-15","WEB-9"]`},
	"Queries":  {"urgent.nodes.0.key": `"WEB-6"`, "byName.nodes.0.key": `"WEB-1"`},
	"Views":    {"views.#.name": `["Left in the sprint","My work","Serious bugs"]`, "views.2.issues.nodes.0.key": `"WEB-6"`},
	"Sprints":  {"project.sprints.#.state": `["COMPLETED","ACTIVE","PLANNED"]`, "project.sprints.#.issues.totalCount": `[3,11,4]`},
	"Activity": {`activity.nodes.#(kind=="STATUS_CHANGED").[issue.key,to.text]`: `["WEB-5","Code Review"]`},
	"Planning": {
		"project.blocked.nodes.#.key": `["WEB-2"]`,
		"project.sprint.lanes.#(name==\"Demo Backend\").issues.cells.0.[name,issues.nodes.#.key]": `["STARTED",["WEB-6","WEB-3"]]`,
	},
	"Trash":    {"deleteIssue.issues.#": `5`, "restoreIssue.issues.#": `5`},
	"Catalogs": {`spaces.0.projects.nodes.#(key=="WEB").deletedIssues.nodes.#.key`: `["WEB-39"]`},
}

func TestExamplesRunRepeatedly(t *testing.T) {
	t.Parallel()
	client := servertest.Start(t, withDemo).As(t, demo.User())
	schema := exec.NewExecutableSchema(exec.Config{}).Schema()
	for round := range 3 {
		for _, example := range examples.All() {
			document, invalid := gqlparser.LoadQueryWithRules(schema, example.Query, nil)
			require.Empty(t, invalid, example.File)
			require.Len(t, document.Operations, 1, example.File)
			operation := document.Operations[0]
			if operation.Operation == ast.Subscription {
				continue // TestGraphiQL runs one, over a WebSocket.
			}
			if code := refusal.FindStringSubmatch(example.Query); code != nil {
				assert.Equal(t, code[1], client.Try(example.Query, nil).Code(), example.File)
				continue
			}
			data := client.Must(example.Query, nil)
			for field, value := range data.Map() {
				assert.NotEqual(t, gjson.Null, value.Type, "%s found no %s", example.File, field)
			}
			if round == 0 {
				for path, want := range promised[operation.Name] {
					assert.Equal(t, want, data.Get(path).Raw, "%s: %s", example.File, path)
				}
			}
		}
	}
}

func TestGraphiQL(t *testing.T) {
	t.Parallel()
	chromium := envtest.Chromium(t)
	srv := servertest.Start(t, withDemo)
	address, err := srv.DemoURL()
	require.NoError(t, err)
	envtest.Node(t, "testdata/graphiql.mjs", chromium, address)

	dragged := srv.As(t, demo.User()).Must(`{ issue(id: "WEB-5") { status { name } } }`, nil)
	assert.Equal(t, "Code Review", dragged.Get("issue.status.name").String())
}
