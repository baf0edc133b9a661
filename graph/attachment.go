package graph

import (
	"context"
	"time"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/loader"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/attachment"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/user"
)

// DownloadPath begins the addresses that Attachment.url returns.
const DownloadPath = "/attachments/"

type attachmentResolver struct{ *root }

func (r *root) Attachment() exec.AttachmentResolver { return attachmentResolver{r} }

func (issueResolver) Attachments(ctx context.Context, issues []*issue.Issue) ([][]*attachment.Attachment, error) {
	return loader.For(ctx).Attachments.Load(ctx, store.Map(issues, issue.IDOf))
}

func (r attachmentResolver) URL(ctx context.Context, attachments []*attachment.Attachment) ([]string, error) {
	tenant, expires := reader(ctx).Actor.Tenant, time.Now().Add(attachment.TicketLife)
	return store.Map(attachments, func(a *attachment.Attachment) string {
		return r.PublicURL + DownloadPath + a.ID.String() + "?" + a.Ticket(tenant, expires).Encode()
	}), nil
}

func (attachmentResolver) Uploader(ctx context.Context, attachments []*attachment.Attachment) ([]*user.User, error) {
	return people(ctx, attachments, func(a *attachment.Attachment) store.ID { return a.UploaderID })
}

func (mutationResolver) CreateAttachment(ctx context.Context, in attachment.CreateInput) (*model.AttachmentPayload, error) {
	done, err := attachment.AwaitTurn(ctx, reader(ctx).DB(), reader(ctx).Actor, in)
	if err != nil {
		return nil, err
	}
	defer done()
	saved, err := write(ctx, func(ctx context.Context, tx *store.Tx, in attachment.CreateInput) (*attachment.Attachment, error) {
		saved, err := attachment.Create(ctx, tx, in)
		if err != nil {
			done() // It may now wait for its project's lock, and uploads to other projects must not wait with it.
		}
		return saved, err
	}, in)
	return &model.AttachmentPayload{Attachment: saved}, err
}

func (mutationResolver) UpdateAttachment(ctx context.Context, in attachment.UpdateInput) (*model.AttachmentPayload, error) {
	saved, err := write(ctx, attachment.Update, in)
	return &model.AttachmentPayload{Attachment: saved}, err
}

func (mutationResolver) DeleteAttachment(ctx context.Context, in store.ByRef) (*model.DeletePayload, error) {
	return deleted(write(ctx, attachment.Delete, in))
}
