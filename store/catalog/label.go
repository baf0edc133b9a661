package catalog

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/textkey"
)

// Label is a tag for issues.
type Label struct {
	bun.BaseModel `bun:"table:label"`
	Named
	Color *string
}

// Labels are in the order of their names.
var Labels = store.NewCached[Label]("label", oldestFirst).SortedBy(func(l *Label) string { return textkey.Sort(l.Name) })

// CreateLabelInput describes a new label.
type CreateLabelInput struct {
	SpaceID string
	Name    string
	Color   *string
}

// CreateLabel adds a label to a space. It needs MEMBER.
func CreateLabel(ctx context.Context, tx *store.Tx, in CreateLabelInput) (*Label, error) {
	space, err := Lock(ctx, tx, in.SpaceID, access.Member)
	if err != nil {
		return nil, err
	}
	var check store.Check
	label := &Label{Named: named(space, check.Name("name", in.Name)), Color: check.OptionalText("color", in.Color, maxColor)}
	return save(ctx, tx, Labels, label, check.Err)
}

// UpdateLabelInput holds what is to change in a label.
type UpdateLabelInput struct {
	ID    string
	Name  *string
	Color graphql.Omittable[*string]
}

// UpdateLabel changes a label. It needs MEMBER.
func UpdateLabel(ctx context.Context, tx *store.Tx, in UpdateLabelInput) (*Label, error) {
	label, err := EditAs(ctx, tx, Labels, in.ID, access.Member, change.NamesOnly)
	if err != nil {
		return nil, err
	}
	var check store.Check
	check.PatchName("name", &label.Name, in.Name)
	check.PatchText("color", &label.Color, in.Color, maxColor)
	return save(ctx, tx, Labels, label, check.Err)
}
