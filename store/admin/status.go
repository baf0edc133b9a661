package admin

import (
	"context"
	"fmt"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/board"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/project"
)

// UpdateStatus changes a status. A new category reaches the issues that are in it. It needs ADMIN.
func UpdateStatus(ctx context.Context, tx *store.Tx, in catalog.UpdateStatusInput) (*catalog.Status, error) {
	status, former, err := catalog.UpdateStatus(ctx, tx, in)
	if err != nil || status.Category == former {
		return status, err
	}
	projects, err := project.Projects.Of(ctx, tx, status.SpaceID)
	if err != nil {
		return nil, err
	}
	return status, issue.Recategorize(ctx, tx, status, former, store.Map(projects, store.IDOf)...)
}

// DeleteStatus removes a status. A replacement takes its place in issues, workflows and columns. It needs ADMIN.
func DeleteStatus(ctx context.Context, tx *store.Tx, in DeleteInput) (store.ID, error) {
	status, err := catalog.Edit(ctx, tx, catalog.Statuses, in.ID, access.Admin)
	if err != nil {
		return store.ID{}, err
	}
	heir, err := replacement(ctx, tx, catalog.Statuses, status.Entry, in.ReplacementID)
	if err != nil {
		return store.ID{}, err
	}
	projects, err := project.Projects.Of(ctx, tx, status.SpaceID)
	if err != nil {
		return store.ID{}, err
	}
	workflows, err := catalog.Workflows.Of(ctx, tx, status.SpaceID)
	if err != nil {
		return store.ID{}, err
	}
	workflows = store.Filter(workflows, func(w *catalog.Workflow) bool { return w.Has(status.ID) })

	if heir == nil {
		// A column shows only statuses of its project's workflow, so the workflows stand for the columns too.
		err = unused(ctx, tx, "status", status.Name, "Name a replacement.", issue.InStatus(status.ID, store.Map(projects, store.IDOf)...),
			store.Map(workflows, func(w *catalog.Workflow) string { return fmt.Sprintf("the workflow %q", w.Name) })...)
	} else {
		err = replaceStatus(ctx, tx, status, heir, projects, workflows)
	}
	remove(tx, status)
	return status.ID, err
}

func replaceStatus(ctx context.Context, tx *store.Tx, status, heir *catalog.Status, projects []*project.Project, workflows []*catalog.Workflow) error {
	ids := store.Map(projects, store.IDOf)
	if err := board.ReplaceStatuses(ctx, tx, ids, map[store.ID]store.ID{status.ID: heir.ID}); err != nil {
		return err
	}
	for _, w := range workflows {
		if _, err := catalog.SaveWorkflow(ctx, tx, w.Replaced(status.ID, heir.ID)); err != nil {
			return err
		}
	}
	return issue.ReplaceStatus(ctx, tx, status, heir, ids...)
}
