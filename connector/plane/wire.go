package plane

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/k3a/html2text"

	"github.com/docket/docket/connector/rest"
	"github.com/docket/docket/connector/tracker"
)

// source is the external_source beside which the connector keeps its marks.
const source = "docket"

type external struct {
	ExternalID     string `json:"external_id"`
	ExternalSource string `json:"external_source"`
}

func (e external) mark() uuid.UUID {
	mark, err := uuid.Parse(e.ExternalID)
	if err != nil || e.ExternalSource != source {
		return uuid.Nil
	}
	return mark
}

type workItem struct {
	external
	ID              uuid.UUID `json:"id"`
	SequenceID      int32     `json:"sequence_id"`
	Name            string    `json:"name"`
	DescriptionHTML string    `json:"description_html"`
	Priority        string    `json:"priority"`
	State           string    `json:"state"`
	Labels          []string  `json:"labels"`
	Assignees       []string  `json:"assignees"`
	UpdatedAt       time.Time `json:"updated_at"`
}

type comment struct {
	external
	ID          string    `json:"id"`
	CommentHTML string    `json:"comment_html"`
	CreatedAt   time.Time `json:"created_at"`
}

// heading is the little that must be known of an entry in a listing, even where the rest cannot be decoded.
type heading struct {
	ID        string    `json:"id"`
	UpdatedAt time.Time `json:"updated_at"`
}

func headingOf(raw []byte) (h heading) {
	_ = json.Unmarshal(raw, &h) // Decoding the whole entry reports what is wrong with it.
	return h
}

func (p *project) item(ctx context.Context, raw []byte) (*tracker.Item, error) {
	var in workItem
	id := headingOf(raw).ID
	if err := rest.Decode(id, raw, &in); err != nil {
		return nil, err
	}
	if in.ID == uuid.Nil || in.UpdatedAt.IsZero() {
		return nil, &tracker.UnreadableError{ItemID: id, Payload: raw, Reason: "id or updated_at is missing"}
	}
	state, err := p.states.byID(ctx, in.State)
	if err != nil {
		return nil, err
	}
	var labels []string
	for _, id := range in.Labels {
		label, err := p.labels.byID(ctx, id)
		if err != nil {
			return nil, err
		}
		if label.ID != "" {
			labels = append(labels, label.Name)
		}
	}
	return &tracker.Item{
		Ref:    tracker.Ref{ID: in.ID.String(), Mark: in.mark()},
		Number: int(in.SequenceID), Name: fmt.Sprintf("%s-%d", p.identifier, in.SequenceID),
		CommentCount: tracker.Uncounted, UpdatedAt: in.UpdatedAt,
		Fields: tracker.Fields{
			tracker.Title: in.Name, tracker.Description: toText(in.DescriptionHTML),
			tracker.State: category(state.Group), tracker.Priority: strings.ToUpper(in.Priority),
			tracker.Labels: tracker.List(labels), tracker.Assignees: tracker.List(in.Assignees),
		},
	}, nil
}

var lineBreaks = strings.NewReplacer("\r\n\r\n", "</p><p>", "\n\n", "</p><p>", "\r\n", "<br>", "\n", "<br>")

// toHTML keeps a run's text from becoming markup. No text makes an empty paragraph, as Plane refuses empty HTML.
func toHTML(text string) string {
	return "<p>" + lineBreaks.Replace(html.EscapeString(text)) + "</p>"
}

// html2text drops the break after a paragraph that holds only entities, and keeps every <br>.
var paragraphBreak = regexp.MustCompile(`</p><p\b[^>]*>`)

func toText(markup string) string {
	return strings.TrimSpace(html2text.HTML2TextWithOptions(paragraphBreak.ReplaceAllString(markup, "<br><br>"),
		html2text.WithUnixLineBreaks(), html2text.WithLinksInnerText(), html2text.WithListSupport()))
}
