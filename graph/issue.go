package graph

import (
	"context"
	"time"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/loader"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/query"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/sprint"
	"github.com/docket/docket/store/user"
)

type issueResolver struct{ *root }

func (r *root) Issue() exec.IssueResolver { return issueResolver{r} }

func (queryResolver) Issue(ctx context.Context, ref string, includeDeleted bool) (*issue.Issue, error) {
	if includeDeleted {
		return issue.Lookup(ctx, reader(ctx), ref, true)
	}
	found, err := loader.Named(ctx, "issue", []string{ref}, issuesByRef)
	return store.First(found), err
}

// issuesByRef returns the issue with each id or key, or nil.
func issuesByRef(ctx context.Context, refs []string) ([]*issue.Issue, error) {
	if len(refs) == 1 { // One statement, not two.
		found, err := issue.Lookup(ctx, reader(ctx), refs[0], false)
		return []*issue.Issue{found}, err
	}
	ids, err := issue.IDs(ctx, reader(ctx), refs...)
	if err != nil {
		return nil, err
	}
	return store.ByID[issue.Issue](ctx, reader(ctx), ids)
}

func (issueResolver) Description(ctx context.Context, issues []*issue.Issue) ([]*string, error) {
	return loader.For(ctx).Descriptions.Load(ctx, store.Map(issues, issue.IDOf))
}

func (issueResolver) Project(ctx context.Context, issues []*issue.Issue) ([]*project.Project, error) {
	return one(ctx, project.Projects, issues, func(i *issue.Issue) store.ID { return i.ProjectID })
}

func (issueResolver) Type(ctx context.Context, issues []*issue.Issue) ([]*catalog.IssueType, error) {
	return one(ctx, catalog.IssueTypes, issues, func(i *issue.Issue) store.ID { return i.TypeID })
}

func (issueResolver) Status(ctx context.Context, issues []*issue.Issue) ([]*catalog.Status, error) {
	return one(ctx, catalog.Statuses, issues, func(i *issue.Issue) store.ID { return i.StatusID })
}

func (issueResolver) ReachableStatuses(ctx context.Context, issues []*issue.Issue) ([][]*catalog.Status, error) {
	type start struct{ project, status store.ID }
	starts := store.Map(issues, func(i *issue.Issue) start { return start{i.ProjectID, i.StatusID} })
	return once(starts, func(starts []start) ([][]*catalog.Status, error) {
		projects, err := one(ctx, project.Projects, starts, func(s start) store.ID { return s.project })
		if err != nil {
			return nil, err
		}
		workflows, err := one(ctx, catalog.Workflows, projects, func(p *project.Project) store.ID { return p.WorkflowID })
		if err != nil {
			return nil, err
		}
		reachable := make([][]store.ID, len(starts))
		for n, s := range starts {
			reachable[n] = workflows[n].Reachable(s.status)
		}
		return many(ctx, catalog.Statuses, reachable, func(ids []store.ID) []store.ID { return ids })
	})
}

func (issueResolver) Assignee(ctx context.Context, issues []*issue.Issue) ([]*user.User, error) {
	return people(ctx, issues, func(i *issue.Issue) store.ID { return i.AssigneeID })
}

func (issueResolver) Reporter(ctx context.Context, issues []*issue.Issue) ([]*user.User, error) {
	return people(ctx, issues, func(i *issue.Issue) store.ID { return i.ReporterID })
}

func (issueResolver) Labels(ctx context.Context, issues []*issue.Issue) ([][]*catalog.Label, error) {
	return many(ctx, catalog.Labels, issues, func(i *issue.Issue) []store.ID { return i.LabelIDs })
}

func (issueResolver) Sprint(ctx context.Context, issues []*issue.Issue) ([]*sprint.Sprint, error) {
	return optional(ctx, sprint.Sprints, issues, func(i *issue.Issue) store.ID { return i.SprintID })
}

func (issueResolver) Parent(ctx context.Context, issues []*issue.Issue) ([]*issue.Issue, error) {
	return loader.For(ctx).Issues.Load(ctx, store.Map(issues, func(i *issue.Issue) store.ID { return i.ParentID }))
}

func (issueResolver) Matches(ctx context.Context, issues []*issue.Issue, filter *issue.Filter) ([]bool, error) {
	return query.Passes(ctx, reader(ctx), store.Map(issues, issue.IDOf), filter)
}

func (r issueResolver) PurgeAt(_ context.Context, issues []*issue.Issue) ([]*time.Time, error) {
	return store.Map(issues, func(i *issue.Issue) *time.Time {
		if i.DeletedAt == nil || r.TrashRetention == 0 {
			return nil
		}
		return new(i.DeletedAt.Add(r.TrashRetention))
	}), nil
}
