package view

import (
	"cmp"
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/language"
)

// CreateInput describes a new view, which is private where it names no space.
type CreateInput struct {
	Name    string
	SpaceID *string
	Filter  *issue.Filter
	OrderBy *issue.Order
}

// Create saves a view. Sharing it needs MEMBER.
func Create(ctx context.Context, tx *store.Tx, in CreateInput) (*View, error) {
	lock(tx)
	v := &View{ID: store.NewID(), OwnerID: tx.UserID(), OrderField: issue.ByRank, OrderDirection: issue.Ascending}
	if err := v.place(ctx, tx, in.SpaceID); err != nil {
		return nil, err
	}
	if err := v.set(ctx, tx, &in.Name, in.Filter, in.OrderBy); err != nil {
		return nil, err
	}
	store.Insert(tx, v)
	return v, nil
}

// UpdateInput holds what is to change in a view. A null SpaceID makes it private.
type UpdateInput struct {
	ID      string
	Name    *string
	SpaceID graphql.Omittable[*string]
	Filter  *issue.Filter
	OrderBy *issue.Order
}

// Update changes a view. It needs its owner or ADMIN on its space, and only the owner may change where it is shared.
func Update(ctx context.Context, tx *store.Tx, in UpdateInput) (*View, error) {
	v, err := edit(ctx, tx, in.ID)
	if err != nil {
		return nil, err
	}
	if space, given := in.SpaceID.ValueOK(); given && !v.isIn(space) {
		if v.OwnerID != tx.UserID() {
			return nil, fault.New(fault.Forbidden, "Only a view's owner can change where it is shared.")
		}
		before := v.stored()
		if err := v.place(ctx, tx, space); err != nil {
			return nil, err
		}
		if in.Filter == nil {
			// Its names are read again, since they mean other things in another space.
			if err := v.keep(before.In(ctx, tx, v.SpaceID, "spaceId")); err != nil {
				return nil, err
			}
		}
	}
	if err := v.set(ctx, tx, in.Name, in.Filter, in.OrderBy); err != nil {
		return nil, err
	}
	tx.Queue(store.Bun.NewUpdate().Model(v).WherePK())
	return v, nil
}

// Delete removes a view. It needs its owner, or ADMIN on its space.
func Delete(ctx context.Context, tx *store.Tx, in store.ByRef) (store.ID, error) {
	v, err := edit(ctx, tx, in.ID)
	if err != nil {
		return store.ID{}, err
	}
	tx.Queue(store.Bun.NewDelete().Model(v).WherePK())
	return v.ID, nil
}

// Replace has every view of the tenant that names one thing name another.
func Replace(tx *store.Tx, old, heir store.ID) {
	lock(tx)
	tx.Queue(store.SQL("UPDATE saved_view SET query = regexp_replace(query, ?, ?, 'g') WHERE strpos(query, ?) > 0",
		language.IDPattern(old), heir.String(), old.String()))
}

// lock queues the lock that keeps the counts of views right, and a save from missing a replacement. Take no other after it.
func lock(tx *store.Tx) { tx.QueueLock("views") }

func edit(ctx context.Context, tx *store.Tx, ref string) (*View, error) {
	lock(tx)
	v, err := Lookup(ctx, tx, store.ParseID(ref))
	switch {
	case v == nil:
		return nil, cmp.Or(err, store.NotFound("id", "view", ref))
	case v.OwnerID != tx.UserID() && tx.Role(v.SpaceID) != access.Admin:
		return nil, fault.New(fault.Forbidden, "Only a view's owner, or an admin of its space, can change or delete it.")
	}
	return v, nil
}
