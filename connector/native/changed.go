package native

import (
	"context"
	"encoding/json"
	"time"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/issue"
)

const pageSize = 100

// position is how far a listing has come: first through the issues by time of change, then through the change log.
type position struct {
	At     time.Time
	ID     store.ID
	Change *int64
}

// Changed reads the log as well, for what leaves an issue's time of change alone: comments, deletions, transfers and imports.
func (b *bound) Changed(ctx context.Context, since time.Time, token string) (tracker.Page, error) {
	return read(ctx, b, func(tx *store.Tx) (page tracker.Page, err error) {
		at := &position{At: since}
		if token != "" {
			if err := json.Unmarshal([]byte(token), at); err != nil {
				return page, err
			}
		}
		var issues []*issue.Issue
		if at.Change == nil {
			issues, at, err = b.edited(ctx, tx, at, since)
		} else {
			issues, at, err = b.logged(ctx, tx, *at.Change, &page)
		}
		if err != nil {
			return page, err
		}
		if at != nil {
			next, _ := json.Marshal(at) // A time, an id and a number.
			page.Next = string(next)
		}
		page.Items, err = items(ctx, tx, issues)
		return page, err
	})
}

func (b *bound) edited(ctx context.Context, tx *store.Tx, after *position, since time.Time) ([]*issue.Issue, *position, error) {
	issues, err := store.All[issue.Issue](ctx, tx, store.Select[issue.Issue]().
		Where("project_id = ? AND (updated_at, id) > (?, ?::text::uuid)", b.id, after.At, after.ID.String()).
		Order("updated_at", "id").Limit(pageSize))
	switch {
	case err != nil:
		return nil, nil, err
	case len(issues) == pageSize:
		return issues, &position{At: issues[pageSize-1].UpdatedAt, ID: issues[pageSize-1].ID}, nil
	case since.IsZero():
		return issues, nil, nil
	}
	// A project's log is in the order of time, so this walks back over the recent changes alone.
	before, err := store.Value[int64](ctx, tx,
		store.SQL("SELECT number FROM change WHERE project_id = ? AND created_at < ? ORDER BY number DESC LIMIT 1", b.id, since))
	return issues, &position{Change: &before}, err
}

func (b *bound) logged(ctx context.Context, tx *store.Tx, after int64, page *tracker.Page) (issues []*issue.Issue, next *position, err error) {
	type entry struct {
		Number    int64
		Kind      change.Kind
		IssueID   store.ID
		CreatedAt time.Time
	}
	entries, err := store.All[entry](ctx, tx, store.SQL(
		"SELECT number, kind, issue_id, created_at FROM change WHERE project_id = ? AND number > ? ORDER BY number LIMIT ?", b.id, after, pageSize))
	if err != nil {
		return nil, nil, err
	}
	var ids []store.ID
	for _, e := range entries {
		page.Through = e.CreatedAt
		if !e.IssueID.IsZero() && e.Kind != change.IssueUpdated && e.Kind != change.IssueMoved {
			ids = append(ids, e.IssueID)
		}
	}
	ids = store.Unique(ids)
	found, err := store.ByID[issue.Issue](ctx, tx, ids)
	for n, i := range found {
		if i != nil && i.ProjectID == b.id {
			issues = append(issues, i)
		} else {
			page.Removed = append(page.Removed, ids[n].String())
		}
	}
	if len(entries) == pageSize {
		next = &position{Change: &entries[pageSize-1].Number}
	}
	return issues, next, err
}
