package graph

import (
	"context"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/activity"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/user"
)

type activityResolver struct{ *root }

func (r *root) Activity() exec.ActivityResolver { return activityResolver{r} }

func (issueResolver) Activity(ctx context.Context, issues []*issue.Issue, first *int, after *string, last *int, before *string) ([]*model.ActivityConnection, error) {
	return connections(ctx, store.Map(issues, issue.IDOf), func(ids []store.ID) (store.Listing[*activity.Activity], error) {
		return activity.List(reader(ctx), ids, store.PageArgs{First: first, After: after, Last: last, Before: before})
	})
}

func (activityResolver) Actor(ctx context.Context, entries []*activity.Activity) ([]*user.User, error) {
	return people(ctx, entries, func(a *activity.Activity) store.ID { return a.ActorID })
}
