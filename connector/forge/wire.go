package forge

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/docket/docket/connector/rest"
	"github.com/docket/docket/connector/tracker"
)

type user struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
}

type label struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

type issue struct {
	Number      int32     `json:"number"`
	Title       string    `json:"title"`
	Body        string    `json:"body"`
	State       string    `json:"state"`
	StateReason string    `json:"state_reason"`
	User        user      `json:"user"`
	Labels      []label   `json:"labels"`
	Assignees   []user    `json:"assignees"`
	Comments    int       `json:"comments"`
	UpdatedAt   time.Time `json:"updated_at"`
}

type comment struct {
	ID        int64     `json:"id"`
	Body      string    `json:"body"`
	User      user      `json:"user"`
	CreatedAt time.Time `json:"created_at"`
}

// heading is the little that must be known of an entry in a listing, even where the rest cannot be decoded.
type heading struct {
	Number      json.Number `json:"number"`
	PullRequest *struct{}   `json:"pull_request"`
}

func headingOf(raw []byte) (h heading) {
	_ = json.Unmarshal(raw, &h) // Decoding the whole entry reports what is wrong with it.
	return h
}

func (r *repository) item(raw []byte) (*tracker.Item, error) {
	var in issue
	id := headingOf(raw).Number.String()
	if err := rest.Decode(id, raw, &in); err != nil {
		return nil, err
	}
	if in.Number <= 0 || in.UpdatedAt.IsZero() {
		return nil, &tracker.UnreadableError{ItemID: id, Payload: raw, Reason: "number or updated_at is missing"}
	}
	var labels, assignees []string
	for _, l := range in.Labels {
		labels = append(labels, l.Name)
	}
	for _, u := range in.Assignees {
		assignees = append(assignees, u.Login)
	}
	description, mark := r.unmark(in.Body, in.User)
	return &tracker.Item{
		Ref:    tracker.Ref{ID: strconv.Itoa(int(in.Number)), Mark: mark},
		Number: int(in.Number), Name: fmt.Sprintf("%s#%d", r.project.Name, in.Number),
		CommentCount: in.Comments, UpdatedAt: in.UpdatedAt,
		Fields: tracker.Fields{
			tracker.Title: in.Title, tracker.Description: description, tracker.State: in.category(),
			tracker.Labels: tracker.List(labels), tracker.Assignees: tracker.List(assignees),
		},
	}, nil
}

func (in *issue) category() string {
	switch {
	case in.State != "closed":
		return tracker.Todo
	case in.StateReason == "not_planned", in.StateReason == "duplicate":
		return tracker.Cancelled
	default:
		return tracker.Done
	}
}

// Neither forge has an idempotency key, so the mark travels in the body as an HTML comment.
var marker = regexp.MustCompile(`<!-- docket:([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}) -->`)

// marked puts the marker first, where no unclosed code fence can show it and no marker in the text can pass for it.
func marked(text string, mark uuid.UUID) string { return markerOf(mark) + "\n\n" + text }

func markerOf(mark uuid.UUID) string { return "<!-- docket:" + mark.String() + " -->" }

// unmark takes the first marker out of a body. It trusts only the connector's own user, since anybody can type one.
func (r *repository) unmark(body string, author user) (text string, mark uuid.UUID) {
	if at := marker.FindStringSubmatchIndex(body); at != nil {
		if author.ID == r.self.ID {
			mark = uuid.MustParse(body[at[2]:at[3]])
		}
		body = body[:at[0]] + body[at[1]:]
	}
	return plain(body), mark
}

// plain undoes what saving a text in a browser does to it.
func plain(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }
