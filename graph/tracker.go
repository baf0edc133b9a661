package graph

import (
	"context"

	"github.com/docket/docket/connector"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/idempotency"
	"github.com/docket/docket/store/ledger"
)

// connect is write for an operation of the connector, which makes its own transactions.
func connect[In, Out any](ctx context.Context, operation func(context.Context, *access.Actor, In) (Out, error), in In) (out Out, err error) {
	payload := reader(ctx)
	err = idempotency.Steps(ctx, payload.DB(), payload.Actor, func() (err error) {
		out, err = operation(ctx, payload.Actor, in)
		return err
	})
	return out, outcome(ctx, err)
}

func workspacePayload(w *ledger.Workspace, err error) (*model.WorkspacePayload, error) {
	return &model.WorkspacePayload{Workspace: w}, err
}

func (r mutationResolver) SetTrackerCredentials(ctx context.Context, in connector.CredentialsInput) (*model.TrackerCredentialsPayload, error) {
	webhookURL, err := connect(ctx, r.Connector.SetCredentials, in)
	return &model.TrackerCredentialsPayload{Tracker: in.Tracker, WebhookURL: webhookURL}, err
}

func (mutationResolver) RemoveTrackerCredentials(ctx context.Context, in ledger.RemoveCredentialInput) (*model.RemoveTrackerCredentialsPayload, error) {
	removed, err := write(ctx, ledger.RemoveCredential, in)
	return &model.RemoveTrackerCredentialsPayload{Removed: removed}, err
}

func (r mutationResolver) BindTracker(ctx context.Context, in connector.BindInput) (*model.WorkspacePayload, error) {
	return workspacePayload(connect(ctx, r.Connector.Bind, in))
}

func (mutationResolver) UnbindTracker(ctx context.Context, in ledger.UnbindInput) (*model.WorkspacePayload, error) {
	return workspacePayload(write(ctx, ledger.Unbind, in))
}

func (mutationResolver) SetTrackerEnabled(ctx context.Context, in ledger.SwitchInput) (*model.WorkspacePayload, error) {
	return workspacePayload(write(ctx, ledger.Switch, in))
}

func (r mutationResolver) FileTrackerItem(ctx context.Context, in connector.FileInput) (*connector.Filing, error) {
	return connect(ctx, r.Connector.File, in)
}

func (r mutationResolver) CommentOnTrackerItem(ctx context.Context, in connector.CommentInput) (*model.TrackerItemPayload, error) {
	item, err := connect(ctx, r.Connector.Comment, in)
	return &model.TrackerItemPayload{Item: item}, err
}

func (r mutationResolver) UpdateTrackerItem(ctx context.Context, in connector.UpdateInput) (*model.TrackerItemPayload, error) {
	item, err := connect(ctx, r.Connector.Update, in)
	return &model.TrackerItemPayload{Item: item}, err
}

func (mutationResolver) RetryDeadLetter(ctx context.Context, in ledger.DeadLetterInput) (*model.WorkspacePayload, error) {
	return workspacePayload(write(ctx, ledger.Retry, in))
}

func (mutationResolver) DiscardDeadLetter(ctx context.Context, in ledger.DeadLetterInput) (*model.WorkspacePayload, error) {
	return workspacePayload(write(ctx, ledger.Discard, in))
}
