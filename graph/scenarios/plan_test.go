package scenarios

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/query"
	"github.com/docket/docket/store/search"
)

// entriesRead returns how many rows and index entries a read goes through.
func (p project) entriesRead(t *testing.T, read func(*store.Tx) error) int {
	sum := store.SQL("SELECT sum(pg_stat_get_xact_tuples_returned(oid))::bigint FROM pg_class WHERE relnamespace = 'docket'::regnamespace")
	entries, err := store.Read(t.Context(), p.DB, p.Actor, func(tx *store.Tx) (int, error) {
		before, err := store.Value[int](t.Context(), tx, sum)
		require.NoError(t, errors.Join(err, read(tx)))
		after, err := store.Value[int](t.Context(), tx, sum)
		return after - before, err
	})
	require.NoError(t, err)
	return entries
}

// The project, its field and its sprint are newer than any statistics, so the planner expects one row of each.
func TestListsOfANewProjectReadEachIssueAFewTimes(t *testing.T) {
	const issues, projects = 500, 30
	p, ctx := newProject(t), t.Context()
	for n := range projects {
		p.sibling(fmt.Sprint("P", n))
	}
	points, _ := p.field("Points", "NUMBER")
	team, teams := p.field("Team", "SINGLE_SELECT", "Red", "Blue")
	labels := []string{p.add("Label", "rare"), p.add("Label", "common")}
	sprint, epic := p.sprint("One"), p.typed("Epic", "Epic", nil)
	p.fill(issues, func(n int) vars {
		return vars{"title": "Fails", "sprintId": sprint, "parentId": epic, "labelIds": labels[min(n%5, 1):],
			"customFields": []vars{{"fieldId": points, "number": n}, {"fieldId": team, "optionId": teams[[]string{"Red", "Blue"}[min(n%5, 1)]]}}}
	})

	positive := &issue.CustomFieldFilter{FieldID: points, Number: &issue.NumberFilter{Range: issue.Range[float64]{Gt: new(0.0)}}}
	for name, filter := range map[string]*issue.Filter{
		"number":     {CustomField: positive},
		"no number":  {CustomField: &issue.CustomFieldFilter{FieldID: points, IsEmpty: new(true)}},
		"option":     {CustomField: &issue.CustomFieldFilter{FieldID: team, Option: &issue.IDFilter{In: []string{teams["Red"]}}}},
		"labels":     {Label: &issue.IDFilter{In: labels[1:]}, And: []*issue.Filter{{Label: &issue.IDFilter{In: labels[:1]}}}},
		"unassigned": {Assignee: &issue.IDFilter{IsEmpty: new(true)}},
		"sprint":     {Sprint: &issue.IDFilter{In: []string{sprint}}},
		"backlog":    {Sprint: &issue.IDFilter{IsEmpty: new(true)}},
		"parent":     {Parent: &issue.IDFilter{In: []string{epic}}},
	} {
		for _, order := range []*issue.Order{{Field: issue.ByRank}, {Field: issue.ByCustomField, CustomFieldID: &points}} {
			assert.Less(t, p.entriesRead(t, func(tx *store.Tx) error {
				scope, err := query.Everywhere(ctx, tx)
				require.NoError(t, err)
				list, err := query.List(ctx, tx, scope, filter, order, store.PageArgs{})
				require.NoError(t, err)
				_, pageErr := list.Pages(ctx)
				_, countErr := list.Counts(ctx)
				return errors.Join(pageErr, countErr)
			}), 20*issues, "%s by %s", name, order.Field)
		}
	}

	assert.Less(t, p.entriesRead(t, func(tx *store.Tx) error {
		found, err := search.Issues(ctx, tx, nil, search.Input{Query: "fails", Filter: &issue.Filter{CustomField: &issue.CustomFieldFilter{
			FieldID: points, Number: &issue.NumberFilter{Range: issue.Range[float64]{Eq: new(7.0)}}}}})
		assert.Len(t, store.Deref(found).Items, 1)
		return err
	}), 2*issues, "a search for a common word under a rare filter")
}
