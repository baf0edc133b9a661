package catalog

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/change"
)

// LinkType is a way in which one issue bears on another.
type LinkType struct {
	bun.BaseModel `bun:"table:link_type"`
	Named
	Outward string
	Inward  string
	// Blocking has an open source hold up its target.
	Blocking bool
}

// Symmetric reports whether a link of the type reads the same from both ends.
func (t *LinkType) Symmetric() bool { return store.Fold(t.Outward) == store.Fold(t.Inward) }

// LinkTypes are oldest first.
var LinkTypes = store.NewCached[LinkType]("link type", oldestFirst)

// CreateLinkTypeInput describes a new link type.
type CreateLinkTypeInput struct {
	SpaceID  string
	Name     string
	Outward  string
	Inward   string
	Blocking bool
}

// CreateLinkType adds a link type to a space. It needs ADMIN.
func CreateLinkType(ctx context.Context, tx *store.Tx, in CreateLinkTypeInput) (*LinkType, error) {
	space, err := Lock(ctx, tx, in.SpaceID, access.Admin)
	if err != nil {
		return nil, err
	}
	var check store.Check
	linkType := &LinkType{
		Named:    named(space, check.Name("name", in.Name)),
		Outward:  check.Name("outward", in.Outward),
		Inward:   check.Name("inward", in.Inward),
		Blocking: in.Blocking,
	}
	return save(ctx, tx, LinkTypes, linkType, check.Err)
}

// UpdateLinkTypeInput holds what is to change in a link type.
type UpdateLinkTypeInput struct {
	ID       string
	Name     *string
	Outward  *string
	Inward   *string
	Blocking *bool
}

// UpdateLinkType changes a link type, and reports whether Blocking has flipped. The caller sees to its links. It needs ADMIN.
func UpdateLinkType(ctx context.Context, tx *store.Tx, in UpdateLinkTypeInput) (linkType *LinkType, flipped bool, err error) {
	linkType, err = EditAs(ctx, tx, LinkTypes, in.ID, access.Admin, func(t *LinkType) change.Kind {
		flipped = in.Blocking != nil && *in.Blocking != t.Blocking
		return change.MovesCardsIf(flipped)
	})
	if err != nil {
		return nil, false, err
	}
	if flipped {
		linkType.Blocking = *in.Blocking
	}
	var check store.Check
	check.PatchName("name", &linkType.Name, in.Name)
	check.PatchName("outward", &linkType.Outward, in.Outward)
	check.PatchName("inward", &linkType.Inward, in.Inward)
	linkType, err = save(ctx, tx, LinkTypes, linkType, check.Err)
	return linkType, flipped, err
}
