package upgrade

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store/budget"
)

// An old cursor has to keep working, but a new one may be spelled differently.
var cursors = regexp.MustCompile(`"cursor":"[^"]*"`)

// sameResponses repeats each request that the release was sent, with the cursors that it gave out.
func sameResponses(t *testing.T, ana *graphtest.Client) {
	reads, err := parser.ParseQuery(&ast.Source{Input: string(fixture(t, "reads.graphql"))})
	require.NoError(t, err)
	unasked := map[string]bool{}
	for _, operation := range reads.Operations {
		unasked[operation.Name] = true
	}
	for line := range bytes.Lines(fixture(t, "responses.jsonl")) {
		saved := gjson.ParseBytes(line)
		name := saved.Get("operation").Str
		delete(unasked, name)
		got := as(ana, saved.Get("caller").Str).Do(only(reads, name), saved.Get("variables").Value().(vars))
		assert.Equal(t, withoutCursors(saved.Get("data")), withoutCursors(got), "%s of %s, with %s", name, saved.Get("caller"), saved.Get("variables"))
	}
	assert.Empty(t, unasked)
}

func withoutCursors(data gjson.Result) any {
	return gjson.Parse(cursors.ReplaceAllString(data.Raw, `"cursor":""`)).Value()
}

// only returns one operation of a document, with the fragments that it spreads.
func only(document *ast.QueryDocument, name string) string {
	var text strings.Builder
	write := formatter.NewFormatter(&text).FormatQueryDocument
	write(&ast.QueryDocument{Operations: ast.OperationList{document.Operations.ForName(name)}})
	for _, fragment := range document.Fragments {
		if regexp.MustCompile(`\.\.\. ?` + fragment.Name + `\b`).MatchString(text.String()) {
			write(&ast.QueryDocument{Fragments: ast.FragmentDefinitionList{fragment}})
		}
	}
	return text.String()
}

func sameAttachments(t *testing.T, ana *graphtest.Client) {
	routes := http.NewServeMux()
	routes.Handle(api.DownloadRoute, api.Downloads(ana.DB, budget.New(budget.Default)))
	for caller, names := range map[string][]string{"ana@acme": {"noise.bin", "empty.txt"}, "gus@globex": {"jira.csv"}} {
		attachments := as(ana, caller).Do(`{ issue(id: "WEB-2") { attachments { fileName url } } }`).Get("issue.attachments")
		require.Equal(t, names, graphtest.Strings(attachments.Get("#.fileName")))
		for n, address := range graphtest.Strings(attachments.Get("#.url")) {
			response := httptest.NewRecorder()
			routes.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, address, http.NoBody))
			require.Equal(t, http.StatusOK, response.Code, names[n])
			assert.True(t, bytes.Equal(fixture(t, names[n]), response.Body.Bytes()), names[n])
		}
	}
}
