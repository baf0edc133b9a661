package board

import (
	"cmp"
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/project"
)

const maxColumns = 50

var categoryNames = map[catalog.Category]string{
	catalog.Backlog: "Backlog", catalog.Todo: "To Do", catalog.Started: "In Progress", catalog.Done: "Done", catalog.Cancelled: "Cancelled",
}

// ColumnInput describes a column, which is new where it has no id.
type ColumnInput struct {
	ID              *string
	Name            string
	StatusIDs       []string
	PrimaryStatusID string
	WipLimit        *int

	// NewID, unless zero, is the id of a new column. No GraphQL input sets it.
	NewID store.ID
}

// keepsCardsOf reports whether the input is for a column that exists, and leaves it its statuses.
func (in *ColumnInput) keepsCardsOf(c *Column) bool {
	return store.ParseID(store.Deref(in.ID)) == c.ID && slices.Equal(store.Map(in.StatusIDs, store.ParseID), c.StatusIDs)
}

// CreateInput describes a new board. With nil columns it gets one for each category of the project's workflow.
type CreateInput struct {
	ProjectID string
	Name      string
	Columns   []*ColumnInput
}

// Create adds a board to a project. It needs ADMIN.
func Create(ctx context.Context, tx *store.Tx, in CreateInput) (*Board, error) {
	p, err := project.EditAs(ctx, tx, "projectId", in.ProjectID, access.Admin, change.NamesOnly)
	if err != nil {
		return nil, err
	}
	var check store.Check
	b := &Board{Entry: store.Entry{ID: store.NewID(), SpaceID: p.SpaceID}, ProjectID: p.ID, Name: check.Name("name", in.Name)}
	if check.Err != nil {
		return nil, check.Err
	}
	store.Insert(tx, b)
	return b, setColumns(ctx, tx, p, b, in.Columns)
}

// UpdateInput holds what is to change in a board. Columns, unless nil, is the whole list.
type UpdateInput struct {
	ID      string
	Name    *string
	Columns []*ColumnInput
}

// Update changes a board. It needs ADMIN.
func Update(ctx context.Context, tx *store.Tx, in UpdateInput) (*Board, error) {
	b, p, err := project.EditPart(ctx, tx, Boards, in.ID, access.Admin, func(b *Board) change.Kind {
		stored, _ := Columns.Of(ctx, tx, b.ID) // A failure ends the transaction.
		return change.MovesCardsIf(in.Columns != nil && !slices.EqualFunc(in.Columns, stored, (*ColumnInput).keepsCardsOf))
	})
	if err != nil {
		return nil, err
	}
	var check store.Check
	if check.PatchName("name", &b.Name, in.Name); check.Err != nil {
		return nil, check.Err
	}
	tx.Queue(store.Bun.NewUpdate().Model(b).WherePK())
	if in.Columns == nil {
		return b, nil
	}
	return b, setColumns(ctx, tx, p, b, in.Columns)
}

// Delete removes a board and leaves its issues alone. It needs ADMIN.
func Delete(ctx context.Context, tx *store.Tx, in store.ByRef) (store.ID, error) {
	b, _, err := project.EditPart(ctx, tx, Boards, in.ID, access.Admin, change.MayMoveCards)
	if err != nil {
		return store.ID{}, err
	}
	tx.Queue(store.Bun.NewDelete().Model(b).WherePK())
	return b.ID, nil
}

// layout builds a board's columns from the statuses of its project's workflow.
type layout struct {
	board    *Board
	workflow *catalog.Workflow
	statuses store.Set[catalog.Status]
	stored   store.Set[Column]
	columns  []*Column
}

func setColumns(ctx context.Context, tx *store.Tx, p *project.Project, b *Board, inputs []*ColumnInput) error {
	var check store.Check
	check.AtMost("columns", len(inputs), maxColumns)
	if inputs != nil && len(inputs) == 0 {
		check.Fail(fault.Invalid("columns", "A board needs at least one column."))
	}
	l := layout{board: b, statuses: catalog.Statuses.ReadChecked(ctx, tx, &check), stored: Columns.ReadChecked(ctx, tx, &check)}
	workflows := catalog.Workflows.ReadChecked(ctx, tx, &check)
	if check.Err != nil {
		return check.Err
	}
	l.workflow = workflows.Get(p.WorkflowID)
	if inputs == nil {
		l.addCategories()
	}
	for i, in := range inputs {
		if err := l.add(in); err != nil {
			return fault.Under(err, "columns", i)
		}
	}
	saveColumns(tx, b, l.columns)
	return nil
}

func (l *layout) addCategories() {
	for _, category := range catalog.Categories {
		ids := store.Filter(l.workflow.StatusIDs, func(id store.ID) bool { return l.statuses.Get(id).Category == category })
		if len(ids) > 0 {
			l.columns = append(l.columns, &Column{
				Entry: store.Entry{ID: store.NewID()}, Name: categoryNames[category], StatusIDs: ids, PrimaryStatusID: ids[0],
			})
		}
	}
}

func (l *layout) add(in *ColumnInput) error {
	var check store.Check
	c := &Column{Entry: store.Entry{ID: cmp.Or(in.NewID, store.NewID())}, Name: check.Name("name", in.Name), WipLimit: in.WipLimit}
	if in.ID != nil {
		_, err := l.stored.FindIn(l.board.ID, "id", *in.ID)
		check.Fail(err)
		if c.ID = store.ParseID(*in.ID); slices.ContainsFunc(l.columns, func(other *Column) bool { return other.ID == c.ID }) {
			check.Fail(fault.Invalid("id", "The column is listed twice."))
		}
	}
	var err error
	c.StatusIDs, err = l.statuses.FindIDsIn(l.board.SpaceID, "statusIds", in.StatusIDs)
	check.Fail(err)
	for _, status := range l.statuses.GetAll(c.StatusIDs) {
		if !l.workflow.Has(status.ID) {
			check.Fail(fault.Invalid("statusIds", "The status %q is not in the project's workflow.", status.Name))
		}
		if other := Showing(l.columns, status.ID); other != nil {
			check.Fail(fault.Invalid("statusIds", "The status %q is in the column %q already; it can be in only one.", status.Name, other.Name))
		}
	}
	primary, _ := l.statuses.FindIn(l.board.SpaceID, "", in.PrimaryStatusID)
	if c.PrimaryStatusID = store.Deref(primary).ID; !c.Shows(c.PrimaryStatusID) {
		check.Fail(fault.Invalid("primaryStatusId", "The primary status must be one of the column's statuses."))
	}
	if store.Deref(in.WipLimit) < 0 {
		check.Fail(fault.Invalid("wipLimit", "The WIP limit must not be negative."))
	}
	l.columns = append(l.columns, c)
	return check.Err
}
