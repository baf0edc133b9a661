package connector

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/idempotency"
	"github.com/docket/docket/store/ledger"
	"github.com/docket/docket/store/project"
)

// maxLabels bounds the labels of a binding, and those of one filing.
const maxLabels = 50

// BindInput names the project that a workspace is to file into.
type BindInput struct {
	WorkspaceID string
	Tracker     ledger.Kind
	Project     string
	Labels      []string
}

// Bind binds a workspace to a project once it has read that project. It needs ADMIN on the workspace,
// and for one of this server's projects also on its space, which the workspace's runs will then write to.
func (c *Connector) Bind(ctx context.Context, actor *access.Actor, in BindInput) (*ledger.Workspace, error) {
	s, err := store.Read(ctx, c.db, actor, func(tx *store.Tx) (*session, error) {
		w, err := ledger.Find(ctx, tx, "workspaceId", in.WorkspaceID, access.Admin)
		if err != nil {
			return nil, err
		}
		var check store.Check
		wanted := *w
		wanted.Binding = ledger.Binding{Tracker: in.Tracker, Project: check.Name("project", in.Project), Labels: labelNames(&check, in.Labels)}
		if check.Err == nil && in.Tracker == ledger.Docket {
			check.Fail(ownProject(ctx, tx, &wanted.Binding))
		}
		if check.Err != nil {
			return nil, check.Err
		}
		return c.newSession(ctx, tx, &wanted)
	})
	if err != nil {
		return nil, err
	}
	opened, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	binding := s.workspace.Binding
	binding.Project, binding.ProjectID = opened.Project().Name, opened.Project().ID
	defer c.wake()
	return store.Write(ctx, c.db, actor, func(tx *store.Tx) (*ledger.Workspace, error) {
		idempotency.Record(ctx, tx)
		return ledger.Bind(ctx, tx, in.WorkspaceID, binding)
	})
}

// ownProject checks for ADMIN on one of this server's projects, and pins the binding to that very project.
func ownProject(ctx context.Context, tx *store.Tx, binding *ledger.Binding) error {
	p, err := project.Projects.Find(ctx, tx, "project", binding.Project)
	if err != nil {
		return err
	}
	binding.ProjectID = p.ID.String()
	return tx.Require(p.SpaceID, access.Admin)
}

func labelNames(check *store.Check, names []string) []string {
	check.AtMost("labels", len(names), maxLabels)
	return distinctNames(store.Map(names[:min(len(names), maxLabels)], func(name string) string { return check.Name("labels", name) }))
}

// distinctNames keeps the first spelling of each name, since trackers match labels in any letter case.
func distinctNames(names []string) []string {
	distinct := []string{}
	for _, name := range names {
		if !slices.ContainsFunc(distinct, func(other string) bool { return store.Fold(other) == store.Fold(name) }) {
			distinct = append(distinct, name)
		}
	}
	return distinct
}
