package catalog

import (
	"cmp"
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/change"
)

// Category says what a status means, whatever it is called.
type Category string

// The categories of statuses.
const (
	Backlog   Category = "BACKLOG"
	Todo      Category = "TODO"
	Started   Category = "STARTED"
	Done      Category = "DONE"
	Cancelled Category = "CANCELLED"
)

// Categories lists the categories in the order that work goes through them.
var Categories = []Category{Backlog, Todo, Started, Done, Cancelled}

// Finished reports whether no work is left on an issue of the category.
func (c Category) Finished() bool { return c == Done || c == Cancelled }

// Status is a state that an issue can be in.
type Status struct {
	bun.BaseModel `bun:"table:status"`
	Named
	Category Category
	Color    *string
}

// Statuses are in the order of their categories, then oldest first.
var Statuses = store.NewCached[Status]("status", func(q *bun.SelectQuery) *bun.SelectQuery {
	return q.OrderExpr("array_position(?::text[], category), id", store.Bind(Categories))
})

// CreateStatusInput describes a new status.
type CreateStatusInput struct {
	SpaceID  string
	Name     string
	Category Category
	Color    *string
}

// CreateStatus adds a status to a space. It needs ADMIN.
func CreateStatus(ctx context.Context, tx *store.Tx, in CreateStatusInput) (*Status, error) {
	space, err := Lock(ctx, tx, in.SpaceID, access.Admin)
	if err != nil {
		return nil, err
	}
	var check store.Check
	status := &Status{
		Named:    named(space, check.Name("name", in.Name)),
		Category: in.Category,
		Color:    check.OptionalText("color", in.Color, maxColor),
	}
	return save(ctx, tx, Statuses, status, check.Err)
}

// UpdateStatusInput holds what is to change in a status.
type UpdateStatusInput struct {
	ID       string
	Name     *string
	Category *Category
	Color    graphql.Omittable[*string]
}

// UpdateStatus changes a status, and also returns its former category. The caller sees to its issues. It needs ADMIN.
func UpdateStatus(ctx context.Context, tx *store.Tx, in UpdateStatusInput) (status *Status, former Category, err error) {
	status, err = EditAs(ctx, tx, Statuses, in.ID, access.Admin, func(s *Status) change.Kind {
		return change.MovesCardsIf(in.Category != nil && *in.Category != s.Category)
	})
	if err != nil {
		return nil, "", err
	}
	var check store.Check
	check.PatchName("name", &status.Name, in.Name)
	check.PatchText("color", &status.Color, in.Color, maxColor)
	former, status.Category = status.Category, cmp.Or(store.Deref(in.Category), status.Category)
	status, err = save(ctx, tx, Statuses, status, check.Err)
	return status, former, err
}
