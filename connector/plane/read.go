package plane

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/docket/docket/connector/rest"
	"github.com/docket/docket/connector/tracker"
)

// project is one project's work items.
type project struct {
	api            *rest.Client
	id             uuid.UUID
	path           string
	identifier     string
	states, labels *catalog
}

func (p *project) Project() tracker.Project {
	return tracker.Project{Name: p.id.String(), ID: p.id.String()}
}

// Changed walks from the latest change back, because Plane cannot filter by time.
func (p *project) Changed(ctx context.Context, since time.Time, cursor string) (tracker.Page, error) {
	entries, next, err := page[json.RawMessage](ctx, p, "work-items/", url.Values{"order_by": {"-updated_at"}}, cursor, new(rest.Budget))
	if err != nil {
		return tracker.Page{}, err
	}
	var result tracker.Page
	for _, raw := range entries {
		if at := headingOf(raw).UpdatedAt; !at.IsZero() && at.Before(since) {
			return result, nil
		}
		if err := result.Add(p.item(ctx, raw)); err != nil {
			return tracker.Page{}, err
		}
	}
	result.Next = next
	return result, nil
}

// Get falls back on the mark, which alone finds an archived item.
func (p *project) Get(ctx context.Context, ref tracker.Ref) (*tracker.Item, error) {
	answer, err := p.api.Get(ctx, p.path+itemPath(ref.ID), nil)
	item, err := p.answered(ctx, answer, err)
	if errors.Is(err, tracker.ErrGone) && ref.Mark != uuid.Nil {
		return p.Find(ctx, ref.Mark, time.Time{})
	}
	return item, err
}

func (p *project) Find(ctx context.Context, mark uuid.UUID, _ time.Time) (*tracker.Item, error) {
	answer, err := p.api.Get(ctx, p.path+"work-items/", url.Values{"external_id": {mark.String()}, "external_source": {source}})
	return p.answered(ctx, answer, err)
}

func (p *project) answered(ctx context.Context, answer rest.Answer, err error) (*tracker.Item, error) {
	switch {
	case answer.Status == http.StatusNotFound:
		return nil, tracker.ErrGone
	case err != nil:
		return nil, err
	}
	return p.item(ctx, answer.Body)
}

func (p *project) Comments(ctx context.Context, itemID string) ([]tracker.Comment, error) {
	found, err := all[comment](ctx, p, itemPath(itemID)+"comments/")
	comments := make([]tracker.Comment, len(found))
	for i, c := range found {
		comments[i] = tracker.Comment{ID: c.ID, Mark: c.mark(), Body: toText(c.CommentHTML), CreatedAt: c.CreatedAt}
	}
	slices.Reverse(comments)
	return comments, err
}

func itemPath(id string) string { return "work-items/" + url.PathEscape(id) + "/" }

// page sends the size with every page, since the cursor is only a page's number.
func page[T any](ctx context.Context, p *project, path string, query url.Values, cursor string, budget *rest.Budget) (entries []T, next string, err error) {
	query.Set("per_page", "100")
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	var body struct {
		Results    []T    `json:"results"`
		NextCursor string `json:"next_cursor"`
		More       bool   `json:"next_page_results"`
	}
	answer, err := p.api.Read(ctx, p.path+path, query, &body)
	if err := cmp.Or(err, budget.Spend(answer)); err != nil {
		return nil, "", err
	}
	if !body.More {
		return body.Results, "", nil
	}
	return body.Results, body.NextCursor, nil
}

func all[T any](ctx context.Context, p *project, path string) ([]T, error) {
	var (
		entries []T
		budget  rest.Budget
	)
	for cursor := ""; ; {
		more, next, err := page[T](ctx, p, path, url.Values{}, cursor, &budget)
		entries, cursor = append(entries, more...), next
		if err != nil || cursor == "" {
			return entries, err
		}
	}
}
