package graph

import (
	"context"

	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/board"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/query"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/sprint"
)

// listIssues returns a connection for each parent, on the list that scope gives it.
func listIssues[P comparable](ctx context.Context, parents []P, scope func([]P) query.Scope,
	filter *issue.Filter, order *issue.Order, args store.PageArgs,
) ([]*model.IssueConnection, error) {
	return merged(ctx, parents, func(parents []P) ([]*model.IssueConnection, error) {
		listing, err := query.List(ctx, reader(ctx), scope(parents), filter, order, args)
		if err != nil {
			return nil, err
		}
		return model.IssueConnections(ctx, listing), nil
	})
}

func (r queryResolver) Issues(ctx context.Context,
	filter *issue.Filter, order *issue.Order, first *int, after *string, last *int, before *string,
) (*model.IssueConnection, error) {
	current, err := query.Current(ctx, reader(ctx))
	if err != nil {
		return nil, err
	}
	lists, err := listIssues(ctx, []queryResolver{r}, func([]queryResolver) query.Scope { return current },
		filter, order, store.PageArgs{First: first, After: after, Last: last, Before: before})
	return store.First(lists), err
}

func (projectResolver) Issues(ctx context.Context, projects []*project.Project,
	filter *issue.Filter, order *issue.Order, first *int, after *string, last *int, before *string,
) ([]*model.IssueConnection, error) {
	return listIssues(ctx, projects, query.InProjects, filter, order, store.PageArgs{First: first, After: after, Last: last, Before: before})
}

func (projectResolver) DeletedIssues(ctx context.Context, projects []*project.Project, first *int, after *string) ([]*model.IssueConnection, error) {
	return listIssues(ctx, projects, query.InTrash, nil, nil, store.PageArgs{First: first, After: after})
}

func (boardColumnResolver) Issues(ctx context.Context, columns []*board.Column, filter *issue.Filter, first *int, after *string) ([]*model.IssueConnection, error) {
	return listIssues(ctx, columns, query.InColumns, filter, nil, store.PageArgs{First: first, After: after})
}

func (sprintResolver) Issues(ctx context.Context, sprints []*sprint.Sprint, filter *issue.Filter, first *int, after *string) ([]*model.IssueConnection, error) {
	return listIssues(ctx, sprints, query.InSprints, filter, nil, store.PageArgs{First: first, After: after})
}

func (issueResolver) Children(ctx context.Context, issues []*issue.Issue, filter *issue.Filter, first *int, after *string) ([]*model.IssueConnection, error) {
	return listIssues(ctx, issues, query.Under, filter, nil, store.PageArgs{First: first, After: after})
}
