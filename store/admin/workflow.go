package admin

import (
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/board"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/project"
)

// UpdateWorkflowInput holds what is to change in a workflow, and the replacements of the statuses that it drops.
type UpdateWorkflowInput struct {
	ID string
	catalog.WorkflowPatch
	StatusMappings []*issue.StatusMapping
}

// UpdateWorkflow changes a workflow for all the projects that use it. It needs ADMIN.
func UpdateWorkflow(ctx context.Context, tx *store.Tx, in UpdateWorkflowInput) (*catalog.Workflow, error) {
	w, err := catalog.EditAs(ctx, tx, catalog.Workflows, in.ID, access.Admin, func(*catalog.Workflow) change.Kind {
		return change.MovesCardsIf(in.StatusIDs != nil || in.Transitions != nil) // Cards show where they can go.
	})
	if err != nil {
		return nil, err
	}
	former := w.StatusIDs
	if _, err := catalog.PatchWorkflow(ctx, tx, w, in.WorkflowPatch); err != nil {
		return nil, err
	}
	projects, err := projectsUsing(ctx, tx, w)
	if err != nil {
		return nil, err
	}
	return w, adopt(ctx, tx, store.Map(projects, store.IDOf), former, w, in.StatusMappings)
}

// DeleteWorkflow removes a workflow that no project uses. It needs ADMIN.
func DeleteWorkflow(ctx context.Context, tx *store.Tx, in store.ByRef) (store.ID, error) {
	w, err := catalog.Edit(ctx, tx, catalog.Workflows, in.ID, access.Admin)
	if err != nil {
		return store.ID{}, err
	}
	projects, err := projectsUsing(ctx, tx, w)
	if err != nil {
		return store.ID{}, err
	}
	remove(tx, w)
	return w.ID, inUse("workflow", w.Name, "Give them another with setProjectWorkflow.",
		store.Map(projects, func(p *project.Project) string { return "the project " + p.Key }))
}

func projectsUsing(ctx context.Context, tx *store.Tx, w *catalog.Workflow) ([]*project.Project, error) {
	projects, err := project.Projects.Of(ctx, tx, w.SpaceID)
	return store.Filter(projects, func(p *project.Project) bool { return p.WorkflowID == w.ID }), err
}

// SetProjectWorkflowInput names a project's new workflow, and the replacements of the statuses that it lacks.
type SetProjectWorkflowInput struct {
	ProjectID      string
	WorkflowID     string
	StatusMappings []*issue.StatusMapping
}

// SetProjectWorkflow gives a project another workflow. It needs ADMIN.
func SetProjectWorkflow(ctx context.Context, tx *store.Tx, in SetProjectWorkflowInput) (*project.Project, error) {
	p, err := project.Edit(ctx, tx, "projectId", in.ProjectID, access.Admin)
	if err != nil {
		return nil, err
	}
	workflows, err := catalog.Workflows.Read(ctx, tx)
	if err != nil {
		return nil, err
	}
	w, err := workflows.FindIn(p.SpaceID, "workflowId", in.WorkflowID)
	if err != nil {
		return nil, err
	}
	former := workflows.Get(p.WorkflowID).StatusIDs
	p.WorkflowID = w.ID
	project.Save(tx, p)
	return p, adopt(ctx, tx, []store.ID{p.ID}, former, w, in.StatusMappings)
}

// adopt takes the issues and columns of some projects out of those of their former statuses that a workflow lacks.
func adopt(ctx context.Context, tx *store.Tx, projects, former []store.ID, w *catalog.Workflow, mappings []*issue.StatusMapping) error {
	statuses, err := catalog.Statuses.Read(ctx, tx)
	if err != nil {
		return err
	}
	mapped, err := issue.ReadMappings(statuses, w, mappings)
	if err != nil {
		return err
	}
	replacements := map[store.ID]store.ID{}
	for _, dropped := range statuses.GetAll(store.Filter(former, func(id store.ID) bool { return !w.Has(id) })) {
		replacements[dropped.ID] = mapped[dropped.ID]
		if heir := statuses.Get(mapped[dropped.ID]); heir != nil {
			err = issue.ReplaceStatus(ctx, tx, dropped, heir, projects...)
		} else {
			err = unused(ctx, tx, "status", dropped.Name, "Map it to a status of the workflow.", issue.InStatus(dropped.ID, projects...))
		}
		if err != nil {
			return fault.Under(err, "statusMappings")
		}
	}
	return fault.Under(board.ReplaceStatuses(ctx, tx, projects, replacements), "statusMappings")
}
