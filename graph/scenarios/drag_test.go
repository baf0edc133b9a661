package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

func TestADragWalksTheWorkflowInOneStep(t *testing.T) {
	p := newProject(t)
	key := p.NewIssue("A")
	moved := p.Mutate("moveIssue", vars{"id": key, "columnId": p.Columns["Done"]}, "issue { status { name } } fromColumn { name } toColumn { name }")
	assert.JSONEq(t, `{"issue": {"status": {"name": "Done"}}, "fromColumn": {"name": "Backlog"}, "toColumn": {"name": "Done"}}`, moved.Raw)
	assert.Equal(t, []string{"CREATED :  > ", "STATUS_CHANGED : Backlog > Done"}, p.history(key))
}

func TestADragWithNoPathChangesNothing(t *testing.T) {
	p := newProject(t)
	s := p.Statuses
	p.do("updateWorkflow", vars{"id": p.Workflow, "transitions": []vars{{"fromId": s["Backlog"], "toId": s["To Do"]}, {"toId": s["Cancelled"]}}})
	keys := p.fill(2, nil)
	const fields = "rank version priority status { name } activity { totalCount }"
	before := p.issue(keys[0], fields).Raw

	refusal := p.Refused(fault.NoTransitionPath, "moveIssue", vars{"id": keys[0], "columnId": p.Columns["Done"], "afterId": keys[1], "patch": vars{"priority": "LOW"}})
	assert.Equal(t, "The workflow has no path from Backlog to Done. It can reach To Do, Cancelled.", refusal.Get("message").Str)
	assert.Equal(t, before, p.issue(keys[0], fields).Raw)
	assert.Equal(t, []string{"To Do", "Cancelled"}, texts(p.issue(keys[0], "reachableStatuses { name }").Get("reachableStatuses.#.name")))
	p.Refused(fault.NoTransitionPath, "createIssue", vars{"projectId": p.ID, "title": "x", "statusId": s["Done"]})
}

func TestACardInItsColumnKeepsItsStatus(t *testing.T) {
	p := newProject(t)
	review := p.NewIssue("A", vars{"statusId": p.Statuses["Code Review"]})
	other := p.NewIssue("B", vars{"statusId": p.Statuses["In Progress"]})
	before := p.issue(other, "rank version").Raw
	p.do("moveIssue", vars{"id": review, "columnId": p.Columns["In Progress"], "afterId": other})
	assert.Equal(t, []string{"B", "A"}, p.titles(nil))
	assert.JSONEq(t, `{"status": {"name": "Code Review"}, "version": 2, "activity": {"totalCount": 1}}`,
		p.issue(review, "status { name } version activity { totalCount }").Raw)
	assert.Equal(t, before, p.issue(other, "rank version").Raw)
	p.Refused(fault.InvalidInput, "moveIssue", vars{"id": review, "columnId": p.Columns["Done"], "patch": vars{"statusId": p.Statuses["Done"]}})
	p.Refused(fault.InvalidInput, "moveIssue", vars{"id": review, "columnId": p.sibling("APP").Columns["Done"]})
}

func TestACardLandsAheadOfHiddenCards(t *testing.T) {
	p := newProject(t)
	a, _, b, c := p.NewIssue("A"), p.NewIssue("H", vars{"priority": "LOW"}), p.NewIssue("B"), p.NewIssue("C")
	p.do("moveIssue", vars{"id": c, "afterId": a, "beforeId": b})
	assert.Equal(t, []string{"A", "C", "B"}, p.titles(vars{"priority": []string{"NONE"}}))
	assert.Equal(t, []string{"A", "C", "H", "B"}, p.titles(nil))
}

func TestAStaleNeighbourGivesWayToTheOther(t *testing.T) {
	p := newProject(t)
	done := vars{"statusId": p.Statuses["Done"]}
	left, gone, _, b, c := p.NewIssue("Left"), p.NewIssue("Gone", done), p.NewIssue("A", done), p.NewIssue("B", done), p.NewIssue("C")
	p.do("deleteIssue", vars{"id": gone})
	p.do("moveIssue", vars{"id": c, "columnId": p.Columns["Done"], "afterId": left, "beforeId": gone})
	assert.Equal(t, []string{"Left", "A", "B", "C"}, p.titles(nil))
	p.do("moveIssue", vars{"id": c, "columnId": p.Columns["Done"], "afterId": left, "beforeId": b})
	assert.Equal(t, []string{"Left", "A", "C", "B"}, p.titles(nil))
	p.do("moveIssue", vars{"id": c, "afterId": p.elsewhere("APP").NewIssue("Far"), "beforeId": left})
	assert.Equal(t, []string{"C", "Left", "A", "B"}, p.titles(nil))
}

func TestACardDraggedTwiceAtOnceIsInOneColumn(t *testing.T) {
	p := newProject(t)
	key := p.NewIssue("A")
	columns := []string{"To Do", "In Progress", "Done"}
	inParallel(30, func(i int) {
		p.do("moveIssue", vars{"id": key, "columnId": p.Columns[columns[i%3]]})
		board := p.Do("query($id: ID!) { board(id: $id) { columns { issues { totalCount nodes { key } } } } }", vars{"id": p.Board})
		assert.Equal(t, `["WEB-1"]`, board.Get("board.columns.#.issues.nodes.#.key|@flatten").Raw)
		assert.Equal(t, board.Get("board.columns.#.issues.nodes.#").Raw, board.Get("board.columns.#.issues.totalCount").Raw)
	})
}

func TestColumnsMergeTheirStatusesAndLeaveOutTheRest(t *testing.T) {
	p := newProject(t)
	s := p.Statuses
	names := []string{"In Progress", "Code Review", "Backlog"}
	keys := p.fill(12, func(i int) vars { return vars{"statusId": s[names[i%3]]} })
	column := vars{"name": "Doing", "statusIds": []string{s["Code Review"], s["In Progress"]}, "primaryStatusId": s["In Progress"], "wipLimit": 1}
	board := p.Mutate("createBoard", vars{"projectId": p.ID, "name": "Doing", "columns": []vars{column}}, "board { columns { id } }")

	var shown []string
	for args, more := (vars{"id": board.Get("board.columns.0.id").Str}), true; more; {
		page := p.Do(`query($id: ID!, $after: String) { node(id: $id) { ... on BoardColumn {
			issues(first: 3, after: $after) { totalCount edges { cursor node { key } } pageInfo { hasNextPage } } } } }`, args).Get("node.issues")
		assert.EqualValues(t, 8, page.Get("totalCount").Int())
		shown, more, args["after"] = append(shown, texts(page.Get("edges.#.node.key"))...), page.Get("pageInfo.hasNextPage").Bool(), page.Get("edges.2.cursor").Str
	}
	assert.Equal(t, []string{keys[0], keys[1], keys[3], keys[4], keys[6], keys[7], keys[9], keys[10]}, shown)
	assert.Equal(t, keys, p.walk("key", 5, nil))
	assert.Equal(t, "null", p.Mutate("moveIssue", vars{"id": keys[2], "columnId": board.Get("board.columns.0.id").Str}, "fromColumn { id }").Get("fromColumn").Raw)

	for _, columns := range [][]vars{{column, column}, {with(column, "primaryStatusId", s["Done"])}, {with(column, "statusIds", []string{})}, {}} {
		p.Refused(fault.InvalidInput, "createBoard", vars{"projectId": p.ID, "name": "Bad", "columns": columns})
	}
}

func TestTheDatabaseHoldsTheRulesOfBoards(t *testing.T) {
	p := newProject(t)
	done, backlog := store.ParseID(p.Columns["Done"]), store.ParseID(p.Statuses["Backlog"])
	err := p.sql(`INSERT INTO board_column_status (board_id, column_id, space_id, status_id, position)
		SELECT board_id, id, space_id, ?, 9 FROM board_column WHERE id = ?`, backlog, done)
	assert.Equal(t, fault.AlreadyExists, fault.CodeOf(err))
	assert.ErrorContains(t, p.sql("UPDATE board_column SET primary_status_id = ? WHERE id = ?", backlog, done), "foreign key")
}
