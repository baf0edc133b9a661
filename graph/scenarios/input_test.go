package scenarios

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/store/fault"
)

func TestAnEnumInAnotherLetterCaseIsRefused(t *testing.T) {
	p := newProject(t)

	refusal := p.Refused(fault.InvalidInput, "createStatus", vars{"spaceId": p.Space, "name": "Shipped", "category": "done"})
	assert.Equal(t, "input.category", refusal.Get("extensions.field").Str)
	assert.Contains(t, refusal.Get("message").Str, "DONE")

	for field, args := range map[string]vars{
		"orderBy.direction":            {"orderBy": vars{"field": "TITLE", "direction": "desc"}},
		"filter.or.1.statusCategory.0": {"filter": vars{"or": []vars{{}, {"statusCategory": []string{"Todo"}}}}},
		"filter.and.statusCategory":    {"filter": vars{"and": vars{"statusCategory": "todo"}}},
	} {
		assert.Equal(t, field, p.Fails(fault.InvalidInput, listQuery, with(args, "id", p.ID)).Get("extensions.field").Str)
	}
}

func TestAnIntHas32Bits(t *testing.T) {
	p := newProject(t)
	board := func(limit int) vars {
		done := p.Statuses["Done"]
		return vars{"id": p.Board, "columns": []vars{{"name": "Done", "statusIds": done, "primaryStatusId": done, "wipLimit": limit}}}
	}

	assert.EqualValues(t, math.MaxInt32, p.Mutate("updateBoard", board(math.MaxInt32), "board { columns { wipLimit } }").Get("board.columns.0.wipLimit").Int())
	refusal := p.Refused(fault.InvalidInput, "updateBoard", board(math.MaxInt32+1))
	assert.Equal(t, "input.columns.0.wipLimit", refusal.Get("extensions.field").Str)
}

func TestAVariableWithADefaultIsNotNullWhereAValueIsNeeded(t *testing.T) {
	p := newProject(t)
	field, _ := p.field("Team", "TEXT")
	const enable = `mutation($project: ID!, $field: ID!, $on: Boolean = true) {
		setCustomFieldEnabled(input: {projectId: $project, fieldId: $field, enabled: $on}) { project { customFields { name } } } }`
	ids := vars{"project": p.ID, "field": field}

	assert.Equal(t, "on", p.Fails(fault.InvalidInput, enable, with(ids, "on", nil)).Get("extensions.field").Str)
	assert.Len(t, p.Do(enable, ids).Get("setCustomFieldEnabled.project.customFields").Array(), 1)
	p.Do(`query($all: Boolean) { issue(id: "WEB-1", includeDeleted: $all) { key } }`)
}

func TestTextAndNumbersDoNotStandForEachOther(t *testing.T) {
	p := newProject(t)
	for field, value := range map[string]any{"description": 12, "estimate": "3"} {
		refusal := p.Refused(fault.InvalidInput, "createIssue", vars{"projectId": p.ID, "title": "A", field: value})
		assert.Equal(t, "input."+field, refusal.Get("extensions.field").Str)
	}
}
