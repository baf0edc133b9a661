package graph

import (
	"context"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/query"
)

type (
	issueConnectionResolver struct{ *root }
	issueGroupResolver      struct{ *root }
)

func (r *root) IssueConnection() exec.IssueConnectionResolver { return issueConnectionResolver{r} }
func (r *root) IssueGroup() exec.IssueGroupResolver           { return issueGroupResolver{r} }

// bySource calls load once for the parents that have the same source, and returns a value for every parent.
func bySource[P, S comparable, V any](parents []P, source func(P) S, load func(S, []P) ([]V, error)) ([]V, error) {
	return once(parents, func(parents []P) ([]V, error) {
		sources, sourceOf := store.Distinct(store.Map(parents, source))
		places := make([][]int, len(sources))
		for n, s := range sourceOf {
			places[s] = append(places[s], n)
		}
		values := make([]V, len(parents))
		for s, places := range places {
			loaded, err := load(sources[s], store.Map(places, func(n int) P { return parents[n] }))
			if err != nil {
				return nil, err
			}
			for i, n := range places {
				values[n] = loaded[i]
			}
		}
		return values, nil
	})
}

// ofListings returns each connection's share of what load reads for all the lists of its listing.
func ofListings[V any](lists []*model.IssueConnection, load func(*query.Listing) ([]V, error)) ([]V, error) {
	return bySource(lists, func(c *model.IssueConnection) *query.Listing { return c.Listing },
		func(listing *query.Listing, lists []*model.IssueConnection) ([]V, error) {
			all, err := load(listing)
			if err != nil {
				return nil, err
			}
			return store.Map(lists, func(c *model.IssueConnection) V { return all[c.List] }), nil
		})
}

func (issueConnectionResolver) Groups(ctx context.Context, lists []*model.IssueConnection, by issue.Grouping, fieldID *string) ([][]*query.Group, error) {
	return ofListings(lists, func(l *query.Listing) ([][]*query.Group, error) { return l.Groups(ctx, by, fieldID) })
}

func (issueConnectionResolver) EstimateSum(ctx context.Context, lists []*model.IssueConnection) ([]float64, error) {
	return ofListings(lists, func(l *query.Listing) ([]float64, error) { return l.EstimateSums(ctx) })
}

func groupedOf(g *query.Group) *query.Grouped { return g.Grouped }

func (issueGroupResolver) EstimateSum(ctx context.Context, groups []*query.Group) ([]float64, error) {
	return bySource(groups, groupedOf, func(g *query.Grouped, groups []*query.Group) ([]float64, error) { return g.EstimateSums(ctx, groups) })
}

func (issueGroupResolver) Issues(ctx context.Context, groups []*query.Group, first *int, after *string) ([]*model.IssueConnection, error) {
	return bySource(groups, groupedOf, func(g *query.Grouped, groups []*query.Group) ([]*model.IssueConnection, error) {
		lanes, err := g.Lanes(ctx, groups, store.PageArgs{First: first, After: after})
		lists := map[*query.Listing][]*model.IssueConnection{}
		return store.Map(lanes, func(lane query.Lane) *model.IssueConnection {
			if lists[lane.Listing] == nil {
				lists[lane.Listing] = model.IssueConnections(ctx, lane.Listing)
			}
			return lists[lane.Listing][lane.List]
		}), err
	})
}
