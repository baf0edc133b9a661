package graph

import (
	"context"

	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

func (mutationResolver) CreateIssue(ctx context.Context, in issue.CreateInput) (*model.IssuePayload, error) {
	saved, err := write(ctx, issue.Create, in)
	return &model.IssuePayload{Issue: saved}, err
}

func (mutationResolver) CreateIssues(ctx context.Context, in issue.CreateManyInput) (*model.IssuesPayload, error) {
	saved, err := write(ctx, issue.CreateMany, in)
	return &model.IssuesPayload{Issues: saved}, err
}

func (mutationResolver) UpdateIssue(ctx context.Context, in issue.UpdateInput) (*model.IssuePayload, error) {
	saved, err := write(ctx, issue.Update, in)
	return &model.IssuePayload{Issue: saved}, err
}

func (mutationResolver) UpdateIssues(ctx context.Context, in issue.UpdateManyInput) (*model.IssuesPayload, error) {
	saved, err := write(ctx, issue.UpdateMany, in)
	return &model.IssuesPayload{Issues: saved}, err
}

func (mutationResolver) MoveIssue(ctx context.Context, in issue.MoveInput) (*issue.Moved, error) {
	return write(ctx, issue.Move, in)
}

func (mutationResolver) DeleteIssue(ctx context.Context, in store.ByRef) (*model.IssuesPayload, error) {
	issues, err := write(ctx, issue.Delete, in)
	return &model.IssuesPayload{Issues: issues}, err
}

func (mutationResolver) RestoreIssue(ctx context.Context, in store.ByRef) (*model.IssuesPayload, error) {
	issues, err := write(ctx, issue.Restore, in)
	return &model.IssuesPayload{Issues: issues}, err
}

func (mutationResolver) TransferIssue(ctx context.Context, in issue.TransferInput) (*model.IssuesPayload, error) {
	issues, err := write(ctx, issue.Transfer, in)
	return &model.IssuesPayload{Issues: issues}, err
}
