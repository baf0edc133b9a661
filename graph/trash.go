package graph

import (
	"context"

	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

func (issueResolver) DeletedParent(ctx context.Context, issues []*issue.Issue) ([]*issue.Issue, error) {
	return issue.DeletedParents(ctx, reader(ctx), issues)
}

func (mutationResolver) PurgeIssue(ctx context.Context, in store.ByRef) (*model.DeletePayload, error) {
	return deleted(write(ctx, issue.PurgeOne, in))
}
