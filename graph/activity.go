package graph

import (
	"cmp"
	"context"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/loader"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/activity"
	"github.com/docket/docket/store/comment"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/user"
)

type (
	activityResolver      struct{ *root }
	activityValueResolver struct{ *root }
)

func (r *root) Activity() exec.ActivityResolver           { return activityResolver{r} }
func (r *root) ActivityValue() exec.ActivityValueResolver { return activityValueResolver{r} }

func (queryResolver) Activity(ctx context.Context, filter *activity.Filter, first *int, after *string) (*model.ActivityConnection, error) {
	listing, err := activity.Feed(ctx, reader(ctx), filter, store.PageArgs{First: first, After: after})
	return model.Connections(ctx, listing, 1)[0], err
}

func (issueResolver) Activity(ctx context.Context, issues []*issue.Issue, first *int, after *string, last *int, before *string) ([]*model.ActivityConnection, error) {
	return connections(ctx, store.Map(issues, issue.IDOf), func(ids []store.ID) (store.Listing[*activity.Activity], error) {
		return activity.List(reader(ctx), ids, store.PageArgs{First: first, After: after, Last: last, Before: before})
	})
}

func (activityResolver) Actor(ctx context.Context, entries []*activity.Activity) ([]*user.User, error) {
	return people(ctx, entries, func(a *activity.Activity) store.ID { return a.ActorID })
}

// Issue includes the trash, since a deleted issue and its ISSUE_DELETED have entries too.
func (activityResolver) Issue(ctx context.Context, entries []*activity.Activity) ([]*issue.Issue, error) {
	return stillThere(loader.For(ctx).IssuesWithTrash.Load(ctx, store.Map(entries, func(a *activity.Activity) store.ID { return a.IssueID })))
}

func (activityResolver) Comment(ctx context.Context, entries []*activity.Activity) ([]*comment.Comment, error) {
	return loader.For(ctx).Comments.Load(ctx, store.Map(entries, (*activity.Activity).CommentID))
}

func (activityValueResolver) Text(ctx context.Context, values []*activity.Value) ([]string, error) {
	texts, err := loader.For(ctx).LongTexts.Load(ctx, store.Map(values, func(v *activity.Value) store.ID { return v.TextID }))
	for n := range texts {
		texts[n] = cmp.Or(texts[n], values[n].Inline)
	}
	return texts, err
}
