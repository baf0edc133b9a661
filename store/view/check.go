package view

import (
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/language"
	"github.com/docket/docket/store/issue/query"
)

const (
	// maxViews is how many views one person may keep private, and how many one space may share.
	maxViews = 100
	// maxQuery is in bytes of the stored query, in which an id takes 37.
	maxQuery = 16 << 10
)

func (v *View) isIn(space *string) bool {
	if v.SpaceID.IsZero() {
		return space == nil
	}
	return store.ParseID(store.Deref(space)) == v.SpaceID
}

// place shares the view in a space, or with nil makes it private, where there is room for one more.
func (v *View) place(ctx context.Context, tx *store.Tx, space *string) error {
	v.SpaceID = store.ParseID(store.Deref(space))
	others, refusal := store.SQL("space_id IS NULL AND owner_id = ?", v.OwnerID), "A person may keep %d private views. Delete one first."
	if space != nil {
		if v.SpaceID.IsZero() || !tx.CanSee(v.SpaceID) {
			return store.NotFound("spaceId", "space", *space)
		}
		if err := tx.Require(v.SpaceID, access.Member); err != nil {
			return err
		}
		others, refusal = store.SQL("space_id = ?", v.SpaceID), "A space may share %d views. Delete one first."
	}
	count, err := store.Value[int](ctx, tx, store.SQL("SELECT count(*) FROM saved_view WHERE ?", others))
	if err == nil && count >= maxViews {
		return fault.New(fault.LimitExceeded, refusal, maxViews)
	}
	return err
}

// set checks and applies the parts that are given.
func (v *View) set(ctx context.Context, tx *store.Tx, name *string, filter *issue.Filter, order *issue.Order) error {
	var check store.Check
	if check.PatchName("name", &v.Name, name); check.Err == nil && filter != nil {
		check.Fail(v.setFilter(ctx, tx, filter))
	}
	if check.Err == nil && order != nil {
		check.Fail(v.setOrder(ctx, tx, order))
	}
	if check.Err != nil {
		return check.Err
	}
	// A view that could not be read is not saved.
	_, err := v.Issues(ctx, tx, nil, store.PageArgs{})
	return err
}

func (v *View) setFilter(ctx context.Context, tx *store.Tx, filter *issue.Filter) error {
	// It refuses what a list would, such as a condition that does not fit its custom field.
	if _, err := query.Condition(ctx, tx, filter); err != nil {
		return err
	}
	return v.keep(language.Store(ctx, tx, v.SpaceID, "filter", filter))
}

// keep makes a query the view's own, unless it comes with an error or is too long.
func (v *View) keep(stored language.Stored, err error) error {
	if v.StoredQuery = stored.Query; err == nil && len(stored.Query) > maxQuery {
		return fault.New(fault.LimitExceeded, "With ids for its names, the filter takes %d bytes; the limit is %d.", len(stored.Query), maxQuery).At("filter")
	}
	return err
}

func (v *View) setOrder(ctx context.Context, tx *store.Tx, order *issue.Order) (err error) {
	const at = "orderBy.customFieldId"
	var field *catalog.CustomField
	switch {
	case (order.Field == issue.ByCustomField) != (order.CustomFieldID != nil):
		return fault.Invalid(at, "Give customFieldId with CUSTOM_FIELD, and only then.")
	case order.CustomFieldID == nil:
	case v.SpaceID.IsZero():
		field, err = catalog.CustomFields.Find(ctx, tx, at, *order.CustomFieldID)
	default:
		field, err = catalog.CustomFields.FindIn(ctx, tx, v.SpaceID, at, *order.CustomFieldID)
	}
	v.OrderField, v.OrderFieldID, v.OrderDirection = order.Field, store.Deref(field).ID, order.Direction
	return err
}
