package plane

import (
	"context"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/docket/docket/connector/tracker"
)

// Normalize takes the description through HTML and back.
func (p *project) Normalize(fields tracker.Fields) tracker.Fields {
	held := maps.Clone(fields)
	if description, ok := fields[tracker.Description]; ok {
		held[tracker.Description] = toText(toHTML(description))
	}
	return held
}

func (p *project) Create(ctx context.Context, mark uuid.UUID, fields tracker.Fields, labels []string) (*tracker.Item, error) {
	body, err := p.encode(ctx, fields)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(labels))
	for i, name := range labels {
		if ids[i], err = p.labelID(ctx, name); err != nil {
			return nil, err
		}
	}
	body["labels"], body["external_id"], body["external_source"] = ids, mark, source
	answer, err := p.api.Send(ctx, http.MethodPost, p.path+"work-items/", body)
	switch {
	case answer.Status == http.StatusConflict:
		return tracker.AfterWrite(p.Find(ctx, mark, time.Time{}))
	case err != nil:
		return nil, err
	}
	return tracker.AfterWrite(p.item(ctx, answer.Body))
}

func (p *project) Update(ctx context.Context, ref tracker.Ref, fields tracker.Fields) (*tracker.Item, error) {
	body, err := p.encode(ctx, fields)
	if err != nil {
		return nil, err
	}
	answer, err := p.api.Send(ctx, http.MethodPatch, p.path+itemPath(ref.ID), body)
	if err != nil {
		return p.answered(ctx, answer, err)
	}
	return tracker.AfterWrite(p.item(ctx, answer.Body))
}

// Comment is accepted even on a deleted item, so callers read the item first.
func (p *project) Comment(ctx context.Context, itemID string, mark uuid.UUID, body string) error {
	answer, err := p.api.Send(ctx, http.MethodPost, p.path+itemPath(itemID)+"comments/",
		map[string]any{"comment_html": toHTML(body), "external_id": mark, "external_source": source})
	if answer.Status == http.StatusConflict {
		return nil
	}
	return err
}

func (p *project) encode(ctx context.Context, fields tracker.Fields) (body map[string]any, err error) {
	body = map[string]any{}
	if title, ok := fields[tracker.Title]; ok {
		body["name"] = title
	}
	if description, ok := fields[tracker.Description]; ok {
		body["description_html"] = toHTML(description)
	}
	if priority, ok := fields[tracker.Priority]; ok {
		body["priority"] = strings.ToLower(priority)
	}
	if state, ok := fields[tracker.State]; ok {
		body["state"], err = p.stateID(ctx, state)
	}
	return body, err
}
