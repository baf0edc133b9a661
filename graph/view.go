package graph

import (
	"context"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/loader"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/user"
	"github.com/docket/docket/store/view"
)

type viewResolver struct{ *root }

func (r *root) View() exec.ViewResolver { return viewResolver{r} }

func (queryResolver) Views(ctx context.Context, spaceID *string) ([]*view.View, error) {
	return view.All(ctx, reader(ctx), spaceID)
}

func (queryResolver) View(ctx context.Context, id string) (*view.View, error) {
	return view.Lookup(ctx, reader(ctx), store.ParseID(id))
}

func (viewResolver) Owner(ctx context.Context, views []*view.View) ([]*user.User, error) {
	return people(ctx, views, func(v *view.View) store.ID { return v.OwnerID })
}

func (viewResolver) Space(_ context.Context, views []*view.View) ([]*model.Space, error) {
	return store.Map(views, func(v *view.View) *model.Space {
		if v.SpaceID.IsZero() {
			return nil
		}
		return &model.Space{ID: v.SpaceID}
	}), nil
}

func (viewResolver) Query(ctx context.Context, views []*view.View) ([]string, error) {
	return view.Queries(ctx, reader(ctx), views)
}

func (viewResolver) OrderBy(ctx context.Context, views []*view.View) ([]*issue.Order, error) {
	return inTurn(views, func(v *view.View) (*issue.Order, error) { return v.Order(ctx, reader(ctx)) })
}

// maxViewLists has room for all of a person's private views and all of one space's.
const maxViewLists = 250

// Issues is the one field whose statements grow with its parents, since each view has a filter and an order of its own.
func (viewResolver) Issues(ctx context.Context, views []*view.View, filter *issue.Filter, first *int, after *string) ([]*model.IssueConnection, error) {
	if loader.For(ctx).ViewLists.Add(int64(len(views))) > maxViewLists {
		return nil, fault.New(fault.LimitExceeded, "A response may list the issues of %d views. Ask for fewer, such as with views(spaceId:).", maxViewLists)
	}
	return inTurn(views, func(v *view.View) (*model.IssueConnection, error) {
		listing, err := v.Issues(ctx, reader(ctx), filter, store.PageArgs{First: first, After: after})
		if err != nil {
			return nil, err
		}
		return &model.IssueConnection{Connection: model.Connections(ctx, listing.Listing, 1)[0], Listing: listing}, nil
	})
}

// inTurn returns what read returns for each view, up to the first error.
func inTurn[V any](views []*view.View, read func(*view.View) (V, error)) (values []V, err error) {
	values = make([]V, len(views))
	for n := 0; n < len(views) && err == nil; n++ {
		values[n], err = read(views[n])
	}
	return values, err
}

func (mutationResolver) CreateView(ctx context.Context, in view.CreateInput) (*model.ViewPayload, error) {
	saved, err := write(ctx, view.Create, in)
	return &model.ViewPayload{View: saved}, err
}

func (mutationResolver) UpdateView(ctx context.Context, in view.UpdateInput) (*model.ViewPayload, error) {
	saved, err := write(ctx, view.Update, in)
	return &model.ViewPayload{View: saved}, err
}

func (mutationResolver) DeleteView(ctx context.Context, in store.ByRef) (*model.DeletePayload, error) {
	return deleted(write(ctx, view.Delete, in))
}
