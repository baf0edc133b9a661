package issue_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestTheTableOfFieldsHasEveryInputFilterOrderAndGroupingOfTheSchema(t *testing.T) {
	types := api.Schema().Types
	named := func(name string, except ...string) []string {
		all := slices.Concat(
			store.Map(types[name].Fields, func(f *ast.FieldDefinition) string { return f.Name }),
			store.Map(types[name].EnumValues, func(v *ast.EnumValueDefinition) string { return v.Name }))
		return store.Filter(all, func(name string) bool { return !slices.Contains(except, name) })
	}
	inTable := func(names func(*issue.FieldDef) []string) []string {
		return store.Filter(slices.Concat(store.Map(issue.Fields, names)...), func(name string) bool { return name != "" })
	}

	assert.ElementsMatch(t, store.Unique(slices.Concat(named("IssuePatch"), named("CreateIssueInput", "id", "projectId"))),
		inTable(func(f *issue.FieldDef) []string { return append([]string{f.Input}, f.Inputs...) }))
	assert.ElementsMatch(t, named("IssueFilter", "and", "or", "not", "query", "id", "space", "projectArchived", "sprintState", "ancestor", "link", "isBlocked"),
		inTable(func(f *issue.FieldDef) []string { return f.Filters }))
	assert.ElementsMatch(t, append(named("IssueOrderField"), string(issue.ByDeletedAt)),
		inTable(func(f *issue.FieldDef) []string { return []string{string(f.Order)} }))
	assert.ElementsMatch(t, named("IssueGrouping"), inTable(func(f *issue.FieldDef) []string { return []string{string(f.Grouping), string(f.Uncounted)} }))
	for _, f := range issue.Fields {
		if f.Input != "" {
			assert.NotEmpty(t, f.Name, "%s can be changed, and so needs a name for the history", f.Key)
			assert.Contains(t, named("Issue"), f.Key)
		}
	}
}

// PostgreSQL expands a view's * when the view is made.
func TestViewsShowEveryColumnOfTheirTables(t *testing.T) {
	hidden, err := store.AcrossTenants(t.Context(), storetest.DB(t), func(tx *store.Tx) ([]string, error) {
		return store.Values[string](t.Context(), tx, store.SQL(`
			SELECT substr(table_name, length('stored_') + 1) || '.' || column_name FROM information_schema.columns WHERE table_name LIKE 'stored\_%'
			EXCEPT SELECT table_name || '.' || column_name FROM information_schema.columns`))
	})
	require.NoError(t, err)
	assert.Empty(t, hidden, "make the view again in the migration that adds the column")
}
