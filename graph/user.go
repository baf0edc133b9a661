package graph

import (
	"context"

	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/admin"
	"github.com/docket/docket/store/user"
)

// people returns the user that each parent refers to.
func people[P any](ctx context.Context, parents []P, id func(P) store.ID) ([]*user.User, error) {
	return user.Load(ctx, reader(ctx), store.Map(parents, id))
}

func (queryResolver) Viewer(ctx context.Context) (*user.User, error) {
	viewer, err := people(ctx, []*store.Tx{reader(ctx)}, (*store.Tx).UserID)
	return store.First(viewer), err
}

func (queryResolver) User(ctx context.Context, ref string) (*user.User, error) {
	return user.Lookup(ctx, reader(ctx), ref)
}

func (queryResolver) Users(ctx context.Context, search *string, first *int, after *string) (*model.UserConnection, error) {
	listing, err := user.List(reader(ctx), search, store.PageArgs{First: first, After: after})
	return model.Connections(ctx, listing, 1)[0], err
}

func (mutationResolver) UpsertUser(ctx context.Context, in user.UpsertInput) (*model.UserPayload, error) {
	saved, err := write(ctx, user.Upsert, in)
	return &model.UserPayload{User: saved}, err
}

func (mutationResolver) DeleteUser(ctx context.Context, in store.ByRef) (*model.DeletePayload, error) {
	return deleted(write(ctx, admin.DeleteUser, in))
}
