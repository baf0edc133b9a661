package graph

import (
	"context"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/admin"
	"github.com/docket/docket/store/catalog"
)

type workflowResolver struct{ *root }

func (r *root) Workflow() exec.WorkflowResolver { return workflowResolver{r} }

type transitionResolver struct{ *root }

func (r *root) Transition() exec.TransitionResolver { return transitionResolver{r} }

func (workflowResolver) Statuses(ctx context.Context, workflows []*catalog.Workflow) ([][]*catalog.Status, error) {
	return many(ctx, catalog.Statuses, workflows, func(w *catalog.Workflow) []store.ID { return w.StatusIDs })
}

func (workflowResolver) InitialStatus(ctx context.Context, workflows []*catalog.Workflow) ([]*catalog.Status, error) {
	return one(ctx, catalog.Statuses, workflows, func(w *catalog.Workflow) store.ID { return w.InitialStatusID })
}

func (transitionResolver) From(ctx context.Context, transitions []*catalog.Transition) ([]*catalog.Status, error) {
	return optional(ctx, catalog.Statuses, transitions, func(t *catalog.Transition) store.ID { return t.FromID })
}

func (transitionResolver) To(ctx context.Context, transitions []*catalog.Transition) ([]*catalog.Status, error) {
	return one(ctx, catalog.Statuses, transitions, func(t *catalog.Transition) store.ID { return t.ToID })
}

func (mutationResolver) CreateStatus(ctx context.Context, in catalog.CreateStatusInput) (*model.StatusPayload, error) {
	saved, err := write(ctx, catalog.CreateStatus, in)
	return &model.StatusPayload{Status: saved}, err
}

func (mutationResolver) UpdateStatus(ctx context.Context, in catalog.UpdateStatusInput) (*model.StatusPayload, error) {
	saved, err := write(ctx, admin.UpdateStatus, in)
	return &model.StatusPayload{Status: saved}, err
}

func (mutationResolver) DeleteStatus(ctx context.Context, in admin.DeleteInput) (*model.DeletePayload, error) {
	return deleted(write(ctx, admin.DeleteStatus, in))
}

func (mutationResolver) CreateWorkflow(ctx context.Context, in catalog.CreateWorkflowInput) (*model.WorkflowPayload, error) {
	saved, err := write(ctx, catalog.CreateWorkflow, in)
	return &model.WorkflowPayload{Workflow: saved}, err
}

func (mutationResolver) UpdateWorkflow(ctx context.Context, in admin.UpdateWorkflowInput) (*model.WorkflowPayload, error) {
	saved, err := write(ctx, admin.UpdateWorkflow, in)
	return &model.WorkflowPayload{Workflow: saved}, err
}

func (mutationResolver) DeleteWorkflow(ctx context.Context, in store.ByRef) (*model.DeletePayload, error) {
	return deleted(write(ctx, admin.DeleteWorkflow, in))
}

func (mutationResolver) CreateIssueType(ctx context.Context, in catalog.CreateIssueTypeInput) (*model.IssueTypePayload, error) {
	saved, err := write(ctx, catalog.CreateIssueType, in)
	return &model.IssueTypePayload{IssueType: saved}, err
}

func (mutationResolver) UpdateIssueType(ctx context.Context, in catalog.UpdateIssueTypeInput) (*model.IssueTypePayload, error) {
	saved, err := write(ctx, catalog.UpdateIssueType, in)
	return &model.IssueTypePayload{IssueType: saved}, err
}

func (mutationResolver) DeleteIssueType(ctx context.Context, in admin.DeleteInput) (*model.DeletePayload, error) {
	return deleted(write(ctx, admin.DeleteIssueType, in))
}

func (mutationResolver) CreateLabel(ctx context.Context, in catalog.CreateLabelInput) (*model.LabelPayload, error) {
	saved, err := write(ctx, catalog.CreateLabel, in)
	return &model.LabelPayload{Label: saved}, err
}

func (mutationResolver) UpdateLabel(ctx context.Context, in catalog.UpdateLabelInput) (*model.LabelPayload, error) {
	saved, err := write(ctx, catalog.UpdateLabel, in)
	return &model.LabelPayload{Label: saved}, err
}

func (mutationResolver) DeleteLabel(ctx context.Context, in admin.DeleteLabelInput) (*model.DeletePayload, error) {
	return deleted(write(ctx, admin.DeleteLabel, in))
}

func (mutationResolver) CreateLinkType(ctx context.Context, in catalog.CreateLinkTypeInput) (*model.LinkTypePayload, error) {
	saved, err := write(ctx, catalog.CreateLinkType, in)
	return &model.LinkTypePayload{LinkType: saved}, err
}

func (mutationResolver) UpdateLinkType(ctx context.Context, in catalog.UpdateLinkTypeInput) (*model.LinkTypePayload, error) {
	saved, err := write(ctx, admin.UpdateLinkType, in)
	return &model.LinkTypePayload{LinkType: saved}, err
}

func (mutationResolver) DeleteLinkType(ctx context.Context, in admin.DeleteInput) (*model.DeletePayload, error) {
	return deleted(write(ctx, admin.DeleteLinkType, in))
}

func (mutationResolver) CreateCustomField(ctx context.Context, in catalog.CreateCustomFieldInput) (*model.CustomFieldPayload, error) {
	saved, err := write(ctx, catalog.CreateCustomField, in)
	return &model.CustomFieldPayload{CustomField: saved}, err
}

func (mutationResolver) UpdateCustomField(ctx context.Context, in admin.UpdateCustomFieldInput) (*model.CustomFieldPayload, error) {
	saved, err := write(ctx, admin.UpdateCustomField, in)
	return &model.CustomFieldPayload{CustomField: saved}, err
}

func (mutationResolver) DeleteCustomField(ctx context.Context, in admin.DeleteCustomFieldInput) (*model.DeletePayload, error) {
	return deleted(write(ctx, admin.DeleteCustomField, in))
}
