package graph

import (
	"context"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/admin"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/project"
)

type projectResolver struct{ *root }

func (r *root) Project() exec.ProjectResolver { return projectResolver{r} }

type hierarchyRuleResolver struct{ *root }

func (r *root) HierarchyRule() exec.HierarchyRuleResolver { return hierarchyRuleResolver{r} }

func (queryResolver) Project(ctx context.Context, ref string) (*project.Project, error) {
	return project.Projects.Lookup(ctx, reader(ctx), ref)
}

func (queryResolver) Projects(ctx context.Context, archived *bool, first *int, after *string) (*model.ProjectConnection, error) {
	listing, err := project.ListAll(ctx, reader(ctx), archived, store.PageArgs{First: first, After: after})
	return model.Connections(ctx, listing, 1)[0], err
}

func (projectResolver) Space(_ context.Context, projects []*project.Project) ([]*model.Space, error) {
	return store.Map(projects, func(p *project.Project) *model.Space { return &model.Space{ID: p.SpaceID} }), nil
}

func (projectResolver) Workflow(ctx context.Context, projects []*project.Project) ([]*catalog.Workflow, error) {
	return one(ctx, catalog.Workflows, projects, func(p *project.Project) store.ID { return p.WorkflowID })
}

func (projectResolver) CustomFields(ctx context.Context, projects []*project.Project) ([][]*catalog.CustomField, error) {
	return many(ctx, catalog.CustomFields, projects, func(p *project.Project) []store.ID { return p.CustomFieldIDs })
}

func (hierarchyRuleResolver) Parent(ctx context.Context, rules []*project.HierarchyRule) ([]*catalog.IssueType, error) {
	return one(ctx, catalog.IssueTypes, rules, func(r *project.HierarchyRule) store.ID { return r.ParentID })
}

func (hierarchyRuleResolver) Child(ctx context.Context, rules []*project.HierarchyRule) ([]*catalog.IssueType, error) {
	return one(ctx, catalog.IssueTypes, rules, func(r *project.HierarchyRule) store.ID { return r.ChildID })
}

func (mutationResolver) CreateProject(ctx context.Context, in project.CreateInput) (*model.ProjectPayload, error) {
	saved, err := write(ctx, project.Create, in)
	return &model.ProjectPayload{Project: saved}, err
}

func (mutationResolver) UpdateProject(ctx context.Context, in project.UpdateInput) (*model.ProjectPayload, error) {
	saved, err := write(ctx, project.Update, in)
	return &model.ProjectPayload{Project: saved}, err
}

func (mutationResolver) DeleteProject(ctx context.Context, in store.ByRef) (*model.DeletePayload, error) {
	return deleted(write(ctx, project.Delete, in))
}

func (mutationResolver) SetProjectWorkflow(ctx context.Context, in admin.SetProjectWorkflowInput) (*model.ProjectPayload, error) {
	saved, err := write(ctx, admin.SetProjectWorkflow, in)
	return &model.ProjectPayload{Project: saved}, err
}

func (mutationResolver) SetHierarchyRules(ctx context.Context, in project.SetHierarchyRulesInput) (*model.ProjectPayload, error) {
	saved, err := write(ctx, project.SetHierarchyRules, in)
	return &model.ProjectPayload{Project: saved}, err
}

func (mutationResolver) SetCustomFieldEnabled(ctx context.Context, in project.SetCustomFieldEnabledInput) (*model.ProjectPayload, error) {
	saved, err := write(ctx, project.SetCustomFieldEnabled, in)
	return &model.ProjectPayload{Project: saved}, err
}
