package scenarios

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/server/spectest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/outbox"
)

// traces says what the attempt of each mutation adds to the projects' logs, and under which keys it is published.
var traces = []struct{ mutations, logged, published string }{
	{"createIssue createIssues", "WEB:ISSUE_CREATED", "issue.created"},
	{"updateIssue updateIssues createAttachment updateAttachment deleteAttachment", "WEB:ISSUE_UPDATED", "issue.updated"},
	{"linkIssues unlinkIssues", "WEB:ISSUE_UPDATED WEB:ISSUE_UPDATED", "issue.updated issue.updated"},
	{"moveIssue", "WEB:ISSUE_MOVED", "issue.reordered"},
	{"deleteIssue", "WEB:ISSUE_DELETED WEB:ISSUE_UPDATED", "issue.deleted issue.updated"}, // Another issue loses its link.
	{"restoreIssue", "WEB:ISSUE_RESTORED", "issue.restored"},
	{"purgeIssue", "", ""}, // Its deletion has told everyone.
	{"transferIssue", "APP:ISSUE_TRANSFERRED WEB:ISSUE_TRANSFERRED", "issue.transferred"},
	{"createComment", "WEB:COMMENTS_CHANGED", "comment.created"},
	{"updateComment", "WEB:COMMENTS_CHANGED", "comment.updated"},
	{"deleteComment", "WEB:COMMENTS_CHANGED", "comment.deleted"},

	{"createProject", "NEW:PROJECT_CHANGED", "project.changed"},
	{"deleteProject", "", "project.changed"}, // Its log goes with it.
	{"completeSprint", "APP:PROJECT_CHANGED", "project.changed"},
	{"setProjectWorkflow setHierarchyRules setCustomFieldEnabled deleteBoard startSprint deleteSprint", "WEB:PROJECT_CHANGED", "project.changed"},
	{"updateProject createBoard updateBoard createSprint updateSprint", "WEB:CATALOG_CHANGED", "project.changed"},
	{
		"deleteStatus deleteWorkflow deleteIssueType deleteLabel deleteLinkType deleteCustomField",
		"APP:PROJECT_CHANGED OPS:PROJECT_CHANGED TYPO:PROJECT_CHANGED WEB:PROJECT_CHANGED",
		"project.changed project.changed project.changed project.changed",
	},
	{
		`createStatus updateStatus createWorkflow updateWorkflow createIssueType updateIssueType
		createLabel updateLabel createLinkType updateLinkType createCustomField updateCustomField`,
		"APP:CATALOG_CHANGED OPS:CATALOG_CHANGED TYPO:CATALOG_CHANGED WEB:CATALOG_CHANGED",
		"project.changed project.changed project.changed project.changed",
	},

	{"fileTrackerItem", "OPS:ISSUE_CREATED", "issue.created"},
	{"updateTrackerItem", "OPS:ISSUE_UPDATED", "issue.updated"},
	{"commentOnTrackerItem", "OPS:COMMENTS_CHANGED", "comment.created"},
	// These change nothing in any project.
	{"createView updateView deleteView", "", ""},
	{"upsertUser deleteUser setTrackerCredentials removeTrackerCredentials bindTracker unbindTracker setTrackerEnabled retryDeadLetter discardDeadLetter", "", ""},
}

func TestEveryMutationIsLoggedOnceAndPublishedOnce(t *testing.T) {
	t.Parallel()
	var covered []string
	for _, trace := range traces {
		for field := range strings.FieldsSeq(trace.mutations) {
			covered = append(covered, field)
			t.Run(field, func(t *testing.T) {
				logged, published := newProject(t).traceOf(field)
				assert.ElementsMatch(t, strings.Fields(trace.logged), logged)
				assert.ElementsMatch(t, strings.Fields(trace.published), published)
			})
		}
	}
	for _, field := range api.Schema().Mutation.Fields {
		assert.Contains(t, covered, field.Name)
	}
}

// traceOf runs a mutation's attempt, and holds what it publishes to docs/asyncapi.yaml.
func (p project) traceOf(field string) (logged, published []string) {
	all := map[string]attempt{}
	for _, more := range attempts {
		maps.Copy(all, more(p))
	}
	ctx, spec := p.T.Context(), spectest.Load(p.T, "asyncapi.yaml")
	require.NoError(p.T, outbox.KeepOpen(ctx, p.DB))
	before := p.log()
	require.Empty(p.T, all[field].run(p.Client, field).Get("errors").Raw)
	for _, entry := range p.log() {
		if !slices.Contains(before, entry) {
			logged = append(logged, strings.Fields(entry)[0])
		}
	}

	relay := outbox.Relay{DB: p.DB, Publish: func(_ context.Context, messages []*outbox.Message) ([]error, error) {
		for _, m := range messages {
			spec.Require(p.T, "/components/messages/"+m.Type+"/payload", m.JSON())
			published = append(published, string(m.Key))
		}
		return make([]error, len(messages)), nil
	}}
	_, err := relay.Round(ctx)
	require.NoError(p.T, err)
	return logged, published
}

// log returns the tenant's changes, as in "WEB:ISSUE_MOVED 12".
func (p project) log() []string {
	entries, err := store.Read(p.T.Context(), p.DB, p.Actor, func(tx *store.Tx) ([]string, error) {
		return store.Values[string](p.T.Context(), tx, store.SQL("SELECT key || ':' || kind || ' ' || number FROM change JOIN project p ON p.id = project_id"))
	})
	require.NoError(p.T, err)
	return entries
}
