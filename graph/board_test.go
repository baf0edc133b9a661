package graph_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

type vars = graphtest.Vars

func TestADraggedCardShowsInItsNewPlaceOnTheBoard(t *testing.T) {
	p := graphtest.New(t).NewProject("WEB")
	label := p.Mutate("createLabel", vars{"spaceId": p.Space, "name": "ui"}, "label { id }").Get("label.id").Str
	points := p.Mutate("createCustomField", vars{"spaceId": p.Space, "name": "Points", "type": "NUMBER"}, "customField { id }").Get("customField.id").Str
	p.Mutate("setCustomFieldEnabled", vars{"projectId": p.ID, "fieldId": points, "enabled": true}, "project { id }")
	a := p.NewIssue("A", vars{"labelIds": []string{label}, "assigneeId": "admin", "customFields": []vars{{"fieldId": points, "number": 3}}})
	b := p.NewIssue("B", vars{"statusId": p.Statuses["Done"]})
	p.NewIssue("C", vars{"statusId": p.Statuses["Done"]})

	moved := p.Mutate("moveIssue", vars{"id": a, "columnId": p.Columns["Done"], "afterId": b},
		"fromColumn { name } issue { version activity { nodes { kind from { text } to { text } } } }")
	assert.JSONEq(t, `{"fromColumn": {"name": "Backlog"}, "issue": {"version": 2, "activity": {"nodes": [
		{"kind": "CREATED", "from": null, "to": null},
		{"kind": "STATUS_CHANGED", "from": {"text": "Backlog"}, "to": {"text": "Done"}}]}}}`, moved.Raw)

	columns := p.Do(`query($id: ID!) { board(id: $id) { columns { issues { totalCount
		nodes { title assignee { name } labels { name } customFields { display } } } } } }`, vars{"id": p.Board}).Get("board.columns")
	assert.Equal(t, "[0,0,0,3,0]", columns.Get("#.issues.totalCount").Raw)
	assert.Equal(t, []string{"B", "A", "C"}, graphtest.Strings(columns.Get("3.issues.nodes.#.title")))
	assert.JSONEq(t, `{"title": "A", "assignee": {"name": "Test Admin"}, "labels": [{"name": "ui"}], "customFields": [{"display": "3"}]}`,
		columns.Get("3.issues.nodes.1").Raw)
}
