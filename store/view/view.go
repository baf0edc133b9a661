// Package view holds saved filters, each private to its owner or shared in a space.
package view

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/language"
	"github.com/docket/docket/store/issue/query"
	"github.com/docket/docket/store/textkey"
)

// View is a saved filter with an order.
type View struct {
	bun.BaseModel `bun:"table:saved_view"`

	ID      store.ID `bun:",pk"`
	OwnerID store.ID
	// SpaceID is zero for a private view.
	SpaceID store.ID
	Name    string
	// StoredQuery has ids for names. Clients get what Queries returns.
	StoredQuery    string `bun:"query"`
	OrderField     issue.OrderField
	OrderFieldID   store.ID
	OrderDirection issue.Direction
}

func (v *View) stored() language.Stored {
	return language.Stored{Query: v.StoredQuery, SpaceID: v.SpaceID}
}

// visible starts a query for the views that the actor may read. A shared view follows its space, even for its owner.
func visible(tx *store.Tx) *bun.SelectQuery {
	shared := store.SQL("space_id IS NOT NULL")
	if tx.Actor.Spaces[access.Every] == access.None {
		shared = store.SQL("space_id = ANY(?)", store.Map(slices.Collect(maps.Keys(tx.Actor.Spaces)), store.ParseID))
	}
	return store.Select[View]().Where("? OR space_id IS NULL AND owner_id = ?", shared, tx.UserID())
}

// All returns the views that the actor may read, by name. With a space, it leaves out those that are shared in others.
func All(ctx context.Context, tx *store.Tx, space *string) ([]*View, error) {
	q := visible(tx)
	if space != nil {
		q.Where("space_id IS NULL OR space_id = ?", store.ParseID(*space))
	}
	views, err := store.All[View](ctx, tx, q)
	keys := map[*View]string{}
	for _, v := range views {
		keys[v] = textkey.Sort(v.Name)
	}
	slices.SortFunc(views, func(a, b *View) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), a.ID.Compare(b.ID)) })
	return views, err
}

// Lookup returns the view with an id, or nil where there is none that the actor may read.
func Lookup(ctx context.Context, tx *store.Tx, id store.ID) (*View, error) {
	return store.One[View](ctx, tx, visible(tx).Where("id = ?", id))
}

// Queries returns each view's filter in the query language, with the names that the actor sees today.
func Queries(ctx context.Context, tx *store.Tx, views []*View) ([]string, error) {
	return language.Show(ctx, tx, store.Map(views, (*View).stored))
}

// Order returns how the view is sorted. That is by rank once its custom field is deleted, or hidden from the actor.
func (v *View) Order(ctx context.Context, tx *store.Tx) (*issue.Order, error) {
	order := &issue.Order{Field: v.OrderField, Direction: v.OrderDirection}
	if v.OrderField != issue.ByCustomField {
		return order, nil
	}
	order.CustomFieldID = new(v.OrderFieldID.String())
	field, err := catalog.CustomFields.Lookup(ctx, tx, *order.CustomFieldID)
	if field == nil || !v.SpaceID.IsZero() && field.SpaceID != v.SpaceID {
		return &issue.Order{Field: issue.ByRank, Direction: issue.Ascending}, err
	}
	return order, nil
}

// Issues returns the listing of the view's issues that also pass a filter, which may be nil.
func (v *View) Issues(ctx context.Context, tx *store.Tx, filter *issue.Filter, args store.PageArgs) (*query.Listing, error) {
	own, err := v.stored().Filter(ctx, tx)
	if err != nil {
		return nil, err
	}
	order, err := v.Order(ctx, tx)
	if err != nil {
		return nil, err
	}
	scope, err := query.Current(ctx, tx)
	if err != nil {
		return nil, err
	}
	var confined *issue.Filter
	if !v.SpaceID.IsZero() {
		confined = &issue.Filter{Space: &issue.IDFilter{In: []string{v.SpaceID.String()}}}
	}
	// The argument comes first, so that a refusal finds its conditions where the client put them.
	return query.List(ctx, tx, scope, language.Both(filter, own, confined), order, args)
}
