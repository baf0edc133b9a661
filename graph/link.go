package graph

import (
	"context"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/loader"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/link"
)

type issueLinkResolver struct{ *root }

func (r *root) IssueLink() exec.IssueLinkResolver { return issueLinkResolver{r} }

func (issueResolver) Links(ctx context.Context, issues []*issue.Issue) ([][]*link.End, error) {
	return loader.For(ctx).Links.Load(ctx, store.Map(issues, issue.IDOf))
}

func (issueResolver) IsBlocked(ctx context.Context, issues []*issue.Issue) ([]bool, error) {
	return merged(ctx, store.Map(issues, issue.IDOf), func(ids []store.ID) ([]bool, error) { return issue.AreBlocked(ctx, reader(ctx), ids) })
}

func (issueLinkResolver) Type(ctx context.Context, links []*link.End) ([]*catalog.LinkType, error) {
	return one(ctx, catalog.LinkTypes, links, func(l *link.End) store.ID { return l.TypeID })
}

func (issueLinkResolver) Issue(ctx context.Context, links []*link.End) ([]*issue.Issue, error) {
	return stillThere(loader.For(ctx).Issues.Load(ctx, store.Map(links, func(l *link.End) store.ID { return l.OtherID })))
}

func (mutationResolver) LinkIssues(ctx context.Context, in link.CreateInput) (*model.IssueLinkPayload, error) {
	saved, err := write(ctx, link.Create, in)
	return &model.IssueLinkPayload{Link: saved}, err
}

func (mutationResolver) UnlinkIssues(ctx context.Context, in link.DeleteInput) (*model.DeletePayload, error) {
	return deleted(write(ctx, link.Delete, in))
}
