package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/outbox"
)

// MaxEventBytes bounds an event's old and new value together. It holds two of this server's longest descriptions.
const MaxEventBytes = 2 << 20

// EventKind is a value of the GraphQL enum TrackerEventKind.
type EventKind string

// Event is something that a person did in the tracker. Its JSON is part of the broker's message.
type Event struct {
	bun.BaseModel `bun:"table:tracker_event,alias:event" json:"-"`

	ID        store.ID  `json:"-" bun:",pk"`
	Position  int64     `json:"-"`
	CreatedAt time.Time `json:"-"`
	Kind      EventKind `json:"kind"`
	ItemID    string    `json:"itemId"`
	ItemName  string    `json:"itemName"`
	Key       *string   `json:"key"`
	Chain     *string   `json:"chain"`
	Field     *string   `json:"field"`
	From      *string   `json:"from" bun:"from_text"`
	To        *string   `json:"to" bun:"to_text"`
	// CommentID is set in a new event about a comment in one of this server's own projects.
	CommentID store.ID `json:"-" bun:"-"`
}

// message is the body of a TrackerEvent in docs/asyncapi.yaml.
type message struct {
	WorkspaceID store.ID `json:"workspaceId"`
	Workspace   string   `json:"workspace"`
	Tracker     Kind     `json:"tracker"`
	Project     string   `json:"project"`
	Event
}

// Publish adds events to trackerEvents and to the outbox. It drops a repeat, and makes a dead letter of an event
// that cannot be stored. The caller holds the workspace's lock.
func Publish(ctx context.Context, tx *store.Tx, w *Workspace, events []Event) error {
	return publish(ctx, tx, store.Map(events, func(e Event) message { return message{w.ID, w.Key, w.Tracker, w.Project, e} }))
}

func publish(ctx context.Context, tx *store.Tx, messages []message) error {
	added := make([][]bool, len(messages))
	for i, m := range messages {
		if reason := m.unfit(); reason != "" {
			payload, err := json.Marshal(m)
			if err != nil {
				return err
			}
			bury(tx, m.WorkspaceID, m.ID, storing, m.ItemID, reason, payload)
			continue
		}
		store.QueueValues(tx, &added[i], store.SQL(`
			INSERT INTO tracker_event (id, workspace_id, position, created_at, kind, item_id, item_name, key, chain, field,
				issue_id, comment_id, from_text, to_text)
			SELECT ?0, ?1, greatest(last + 1, extract(epoch FROM clock_timestamp()) * 1e6), clock_timestamp(), ?2, ?3, ?4, ?5, ?6, ?7,
				?8, ?9, from_text, to_text
			FROM (SELECT max(position) AS last FROM tracker_event WHERE workspace_id = ?1) AS log LEFT JOIN (?10) AS stored ON true
			ON CONFLICT DO NOTHING RETURNING true`,
			m.ID, m.WorkspaceID, string(m.Kind), m.ItemID, m.ItemName, m.Key, m.Chain, m.Field, m.issueID(), m.CommentID, m.storedText()))
	}
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	for i, m := range messages {
		if len(added[i]) > 0 {
			if err := m.send(tx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m message) send(tx *store.Tx) error {
	return outbox.Add(tx, outbox.Entry{ID: m.ID, Key: outbox.Key(Topic + "." + strings.ToLower(string(m.Kind))), Type: "TrackerEvent", Body: m})
}

// unfit says why an event cannot be published, or answers "".
func (e Event) unfit() string {
	from, to := store.Deref(e.From), store.Deref(e.To)
	switch size := len(from) + len(to); {
	case size > MaxEventBytes:
		return fmt.Sprintf("The event has %d bytes of text; the limit is %d. A retry publishes it cut short.", size, MaxEventBytes)
	case storable(from) != from || storable(to) != to:
		return "The event holds a NUL character, which cannot be stored. A retry publishes it with U+FFFD in its place."
	}
	return ""
}

// storable replaces what PostgreSQL's text cannot hold.
func storable(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

var oldestFirst = store.Order[*Event]{
	Name: "tracker events", Polled: true,
	Segments: []store.Segment{store.By[int64]("event.position", "event.id")},
	Position: func(e *Event) store.Position { return store.Position{Key: e.Position, Tie: e.ID} },
}

// Events lists each workspace's events, with the text that the actor may read.
func Events(tx *store.Tx, workspaceIDs []store.ID, args store.PageArgs) (store.Listing[*Event], error) {
	return store.ListRelated(tx, workspaceIDs, oldestFirst, args, func() *bun.SelectQuery {
		return selectEvents(whileReadable).Where("event.workspace_id = owner.id")
	})
}
