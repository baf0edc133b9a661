package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/live"
	"github.com/docket/docket/graph/loader"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/activity"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/user"
)

type (
	subscriptionResolver struct{ *root }
	changeResolver       struct{ *root }
)

func (r *root) Subscription() exec.SubscriptionResolver { return subscriptionResolver{r} }
func (r *root) Change() exec.ChangeResolver             { return changeResolver{r} }

// ProjectChanges finds where the stream starts. It returns no channel, because the hub reads the changes through Changes.
func (r subscriptionResolver) ProjectChanges(ctx context.Context, projectID string, after *string) (<-chan *change.Entry, error) {
	limited, cancel := r.WithTimeout(ctx)
	defer cancel()
	tx := r.DB.Reader(access.ActorOf(ctx))
	defer tx.Close(limited)
	p, err := project.Projects.Find(limited, tx, "projectId", projectID)
	if err != nil {
		return nil, err
	}
	start, err := change.Start(limited, tx, p.ID, after)
	if err != nil {
		return nil, err
	}
	return nil, live.Subscribe(ctx, p.SpaceID, start)
}

func (projectResolver) ChangeCursor(ctx context.Context, projects []*project.Project) ([]string, error) {
	cursors, err := change.Latest(ctx, reader(ctx), store.Map(projects, store.IDOf))
	return store.Map(cursors, change.Cursor.String), err
}

func (projectResolver) Changes(ctx context.Context, projects []*project.Project, first *int, after string) ([]*model.ChangeConnection, error) {
	size, _, err := store.PageArgs{First: first}.Size()
	if err != nil {
		return nil, err
	}
	cursor, err := change.ParseCursor(after)
	if err != nil {
		return nil, err
	}
	// A cursor is of one project, so there is at most one page to read.
	var page *model.ChangeConnection
	pages, refusals := make([]*model.ChangeConnection, len(projects)), make(graphql.BatchErrorList, len(projects))
	for i, p := range projects {
		if p.ID != cursor.ProjectID {
			refusals[i] = store.BadCursor("after")
			continue
		}
		if page == nil {
			changes, err := change.After(ctx, reader(ctx), cursor, size)
			if err != nil {
				return nil, err
			}
			page = model.NewChangeConnection(changes, after)
		}
		pages[i] = page
	}
	return pages, refusals
}

func (changeResolver) Issue(ctx context.Context, changes []*change.Entry) ([]*issue.Issue, error) {
	issues, err := loader.For(ctx).Issues.Load(ctx, store.Map(changes, func(c *change.Entry) store.ID { return c.Subject }))
	for n, i := range issues {
		if i != nil && i.ProjectID != changes[n].ProjectID {
			issues[n] = nil
		}
	}
	return issues, err
}

func (changeResolver) Actor(ctx context.Context, changes []*change.Entry) ([]*user.User, error) {
	return people(ctx, changes, func(c *change.Entry) store.ID { return c.ActorID })
}

func (changeResolver) Project(ctx context.Context, changes []*change.Entry) ([]*project.Project, error) {
	return one(ctx, project.Projects, changes, func(c *change.Entry) store.ID { return c.ProjectID })
}

func (changeResolver) Activities(ctx context.Context, changes []*change.Entry) ([][]*activity.Activity, error) {
	return merged(ctx, changes, func(changes []*change.Entry) ([][]*activity.Activity, error) {
		return activity.AddedBy(ctx, reader(ctx), changes)
	})
}
