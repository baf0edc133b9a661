package graph

import (
	"context"

	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/search"
)

func (queryResolver) SearchIssues(ctx context.Context, query string, filter *issue.Filter, first *int, after *string) (*model.IssueSearchConnection, error) {
	result, err := search.Issues(ctx, reader(ctx), hitsOf(ctx), search.Input{Query: query, Filter: filter, First: first, After: after})
	if err != nil {
		return nil, err
	}
	return model.Found(ctx, result), nil
}
