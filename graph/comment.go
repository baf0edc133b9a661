package graph

import (
	"context"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/loader"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/comment"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/user"
)

type commentResolver struct{ *root }

func (r *root) Comment() exec.CommentResolver { return commentResolver{r} }

func (issueResolver) Comments(ctx context.Context, issues []*issue.Issue, first *int, after *string, last *int, before *string) ([]*model.CommentConnection, error) {
	return connections(ctx, store.Map(issues, issue.IDOf), func(ids []store.ID) (store.Listing[*comment.Comment], error) {
		return comment.List(reader(ctx), ids, store.PageArgs{First: first, After: after, Last: last, Before: before})
	})
}

func (commentResolver) Issue(ctx context.Context, comments []*comment.Comment) ([]*issue.Issue, error) {
	return stillThere(loader.For(ctx).Issues.Load(ctx, store.Map(comments, func(c *comment.Comment) store.ID { return c.IssueID })))
}

func (commentResolver) Author(ctx context.Context, comments []*comment.Comment) ([]*user.User, error) {
	return people(ctx, comments, func(c *comment.Comment) store.ID { return c.AuthorID })
}

func (mutationResolver) CreateComment(ctx context.Context, in comment.CreateInput) (*model.CommentPayload, error) {
	saved, err := write(ctx, comment.Create, in)
	return &model.CommentPayload{Comment: saved}, err
}

func (mutationResolver) UpdateComment(ctx context.Context, in comment.UpdateInput) (*model.CommentPayload, error) {
	saved, err := write(ctx, comment.Update, in)
	return &model.CommentPayload{Comment: saved}, err
}

func (mutationResolver) DeleteComment(ctx context.Context, in store.ByRef) (*model.DeletePayload, error) {
	return deleted(write(ctx, comment.Delete, in))
}
