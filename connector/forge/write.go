package forge

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/docket/docket/connector/rest"
	"github.com/docket/docket/connector/tracker"
)

// Normalize drops the priority, which a forge lacks, and folds the states into open and closed.
func (r *repository) Normalize(fields tracker.Fields) tracker.Fields {
	held := tracker.Fields{}
	for field, value := range fields {
		switch {
		case field == tracker.Title, field == tracker.Description:
			held[field] = plain(value)
		case field != tracker.State:
		case value == tracker.Cancelled && r.stateReasons:
			held[field] = tracker.Cancelled
		case value == tracker.Cancelled, value == tracker.Done:
			held[field] = tracker.Done
		default:
			held[field] = tracker.Todo
		}
	}
	return held
}

func (r *repository) Create(ctx context.Context, mark uuid.UUID, fields tracker.Fields, labels []string) (*tracker.Item, error) {
	body := map[string]any{"title": fields[tracker.Title], "body": marked(fields[tracker.Description], mark)}
	if len(labels) > 0 {
		body["labels"] = labels
		if r.labelIDs {
			ids, err := r.ensureLabels(ctx, labels)
			if err != nil {
				return nil, err
			}
			body["labels"] = ids
		}
	}
	answer, err := r.api.Send(ctx, http.MethodPost, r.path+"/issues", body)
	if err != nil {
		return nil, err
	}
	return r.item(answer.Body)
}

func (r *repository) Update(ctx context.Context, ref tracker.Ref, fields tracker.Fields) (*tracker.Item, error) {
	text := r.Normalize(fields)
	state, ok := text[tracker.State]
	delete(text, tracker.State)
	if !r.savesPiecemeal || !ok || len(text) == 0 {
		return r.patch(ctx, ref, fields)
	}
	// The state goes first, since open dependencies can forbid it.
	if _, err := r.patch(ctx, ref, tracker.Fields{tracker.State: state}); err != nil {
		return nil, err
	}
	return tracker.AfterWrite(r.patch(ctx, ref, fields.Only(text)))
}

func (r *repository) patch(ctx context.Context, ref tracker.Ref, fields tracker.Fields) (*tracker.Item, error) {
	body := map[string]string{}
	if title, ok := fields[tracker.Title]; ok {
		body["title"] = title
	}
	if description, ok := fields[tracker.Description]; ok {
		body["body"] = marked(description, ref.Mark)
	}
	if state, ok := r.Normalize(fields)[tracker.State]; ok {
		body["state"] = "closed"
		switch {
		case state == tracker.Todo:
			body["state"] = "open"
		case state == tracker.Cancelled:
			body["state_reason"] = "not_planned"
		case r.stateReasons:
			body["state_reason"] = "completed"
		}
	}
	return r.answered(r.api.Send(ctx, http.MethodPatch, r.issuePath(ref.ID), body))
}

func (r *repository) Comment(ctx context.Context, itemID string, mark uuid.UUID, body string) error {
	_, err := r.api.Send(ctx, http.MethodPost, r.issuePath(itemID)+"/comments", map[string]string{"body": marked(body, mark)})
	return err
}

// ensureLabels returns the ids of the repository's labels with these names, making those that it lacks.
func (r *repository) ensureLabels(ctx context.Context, names []string) ([]int64, error) {
	r.labelling.Lock()
	defer r.labelling.Unlock()
	known, err := r.labels(ctx)
	if err != nil {
		return nil, err
	}
	ids := make([]int64, len(names))
	for i, name := range names {
		if at := slices.IndexFunc(known, func(l label) bool { return strings.EqualFold(l.Name, name) }); at >= 0 {
			ids[i] = known[at].ID
			continue
		}
		answer, err := r.api.Send(ctx, http.MethodPost, r.path+"/labels", map[string]string{"name": name, "color": "#ededed"})
		if err != nil {
			return nil, err
		}
		var made label
		if err := rest.Decode("", answer.Body, &made); err != nil {
			return nil, err
		}
		ids[i] = made.ID
	}
	return ids, nil
}

// labels counts pages itself, because Gitea sends no Link header with its labels.
func (r *repository) labels(ctx context.Context) ([]label, error) {
	var (
		known  []label
		budget rest.Budget
	)
	query := r.firstPage()
	for number := 1; ; number++ {
		query.Set("page", strconv.Itoa(number))
		var page []label
		answer, err := r.api.Read(ctx, r.path+"/labels", query, &page)
		known = append(known, page...)
		total, _ := strconv.Atoi(answer.Header.Get("X-Total-Count"))
		if err := cmp.Or(err, budget.Spend(answer)); err != nil || len(page) == 0 || len(known) >= total {
			return known, err
		}
	}
}
