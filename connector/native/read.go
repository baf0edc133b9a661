package native

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/comment"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/user"
)

func (b *bound) Get(ctx context.Context, ref tracker.Ref) (*tracker.Item, error) {
	return read(ctx, b, func(tx *store.Tx) (*tracker.Item, error) {
		i, err := b.find(ctx, tx, ref.ID)
		if err != nil {
			return nil, err
		}
		return item(ctx, tx, i)
	})
}

// Find is exact, because the mark is the issue's id.
func (b *bound) Find(ctx context.Context, mark uuid.UUID, _ time.Time) (*tracker.Item, error) {
	return b.Get(ctx, tracker.Ref{ID: mark.String()})
}

func (b *bound) find(ctx context.Context, tx *store.Tx, id string) (*issue.Issue, error) {
	i, err := issue.Lookup(ctx, tx, id, false)
	if err == nil && (i == nil || i.ProjectID != b.id) {
		return nil, tracker.ErrGone
	}
	return i, err
}

func (b *bound) Comments(ctx context.Context, itemID string) ([]tracker.Comment, error) {
	return read(ctx, b, func(tx *store.Tx) ([]tracker.Comment, error) {
		all, err := store.All[comment.Comment](ctx, tx,
			store.Select[comment.Comment]().Where("issue_id = ?", store.ParseID(itemID)).Order("created_at", "id"))
		return store.Map(all, func(c *comment.Comment) tracker.Comment {
			return tracker.Comment{ID: c.ID.String(), Mark: uuid.UUID(c.ID), Body: c.Body, CreatedAt: c.CreatedAt}
		}), err
	})
}

func item(ctx context.Context, tx *store.Tx, i *issue.Issue) (*tracker.Item, error) {
	all, err := items(ctx, tx, []*issue.Issue{i})
	return store.First(all), err
}

// details is what an item has beyond the issue's row.
type details struct {
	Description   string
	Comments      int
	LastCommentAt *time.Time
}

func items(ctx context.Context, tx *store.Tx, issues []*issue.Issue) ([]*tracker.Item, error) {
	more, err := store.Related[details](ctx, tx, store.Map(issues, issue.IDOf), store.SQL(`
		SELECT coalesce((SELECT description FROM issue_text WHERE issue_id = owner.id), '') AS description,
			count(*) AS comments, max(created_at) AS last_comment_at
		FROM stored_comment WHERE issue_id = owner.id`))
	if err != nil {
		return nil, err
	}
	assignees, err := user.Load(ctx, tx, store.Map(issues, func(i *issue.Issue) store.ID { return i.AssigneeID }))
	if err != nil {
		return nil, err
	}
	statuses, err := catalog.Statuses.Read(ctx, tx)
	if err != nil {
		return nil, err
	}
	labels, err := catalog.Labels.Read(ctx, tx)
	if err != nil {
		return nil, err
	}

	all := make([]*tracker.Item, len(issues))
	for n, i := range issues {
		d := more[n][0]
		var subjects []string
		if assignees[n] != nil {
			subjects = append(subjects, assignees[n].Subject)
		}
		all[n] = &tracker.Item{
			Ref: tracker.Ref{ID: i.ID.String(), Mark: uuid.UUID(i.ID)}, Number: i.Number, Name: i.Key,
			CommentCount: d.Comments, UpdatedAt: i.UpdatedAt,
			Fields: tracker.Fields{
				tracker.Title: i.Title, tracker.Description: d.Description,
				tracker.State: string(statuses.Get(i.StatusID).Category), tracker.Priority: i.Priority.Name(),
				tracker.Labels:    tracker.List(store.Map(labels.GetAll(i.LabelIDs), catalog.NameOf)),
				tracker.Assignees: tracker.List(subjects),
			},
		}
		if at := store.Deref(d.LastCommentAt); at.After(i.UpdatedAt) {
			all[n].UpdatedAt = at
		}
	}
	return all, nil
}
