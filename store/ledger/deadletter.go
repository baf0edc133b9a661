package ledger

import (
	"context"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/outbox"
)

// Topic is the first word of the routing keys of tracker events.
const Topic = "tracker"

// shownPayload is how much of a payload a client gets. The ledger keeps all of it.
const shownPayload = 64 << 10

// The stage at which an event failed says what a retry does.
const (
	decoding = "decoding"
	storing  = "storing"
	sending  = "sending"
)

// DeadLetter is something that the follower could not publish.
type DeadLetter struct {
	EventID   store.ID
	CreatedAt time.Time
	Stage     string
	ItemID    *string
	Error     string
	Raw       []byte
}

// Payload is the start of what could not be published.
func (d *DeadLetter) Payload() *string { return new(cut(string(d.Raw), shownPayload)) }

// cut returns storable text of at most limit bytes, with no character split.
func cut(s string, limit int) string {
	s = storable(s)
	return strings.ToValidUTF8(s[:min(len(s), limit)], "")
}

func bury(tx *store.Tx, workspaceID, eventID store.ID, stage, itemID, reason string, payload []byte) {
	tx.Queue(store.SQL(`INSERT INTO tracker_dead_letter (workspace_id, event_id, stage, item_id, error, payload)
		VALUES (?, ?, ?, nullif(?, ''), ?, coalesce(?::bytea, '')) ON CONFLICT DO NOTHING`,
		workspaceID, eventID, stage, cut(itemID, store.MaxName), storable(reason), payload))
}

// BuryUnreadable keeps what a tracker sent about an item and the connector could not decode. The same payload is kept once.
func BuryUnreadable(tx *store.Tx, w *Workspace, itemID, reason string, payload []byte) {
	bury(tx, w.ID, w.ID.Derive("unreadable "+itemID+" "+string(payload)), decoding, itemID, reason, payload)
}

// BuryRefused is the outbox.DeadLetterFunc for Topic.
func BuryRefused(_ context.Context, tx *store.Tx, refused *outbox.Message, reason string) error {
	var m message
	if err := json.Unmarshal(refused.Body, &m); err != nil {
		return err
	}
	// Operators read dead letters with no grant on the space, and a purge does not reach them.
	if m.Tracker == Docket {
		m.From, m.To = nil, nil
	}
	payload, err := json.Marshal(m)
	if err == nil {
		bury(tx, m.WorkspaceID, refused.ID, sending, m.ItemID, "RabbitMQ kept refusing the event: "+reason, payload)
	}
	return err
}

var oldestLetterFirst = store.Order[*DeadLetter]{
	Name:     "dead letters",
	Segments: []store.Segment{store.By[time.Time]("created_at", "event_id")},
	Position: func(d *DeadLetter) store.Position { return store.Position{Key: d.CreatedAt, Tie: d.EventID} },
}

// DeadLetters lists each workspace's dead letters. The caller has checked for OPERATOR.
func DeadLetters(tx *store.Tx, workspaceIDs []store.ID, args store.PageArgs) (store.Listing[*DeadLetter], error) {
	return store.ListRelated(tx, workspaceIDs, oldestLetterFirst, args, func() *bun.SelectQuery {
		// A few bytes more than are shown, so that cut sees the last character whole.
		return store.Bun.NewSelect().TableExpr("tracker_dead_letter").
			ColumnExpr("event_id, created_at, stage, item_id, error, substr(payload, 1, ?) AS raw", shownPayload+utf8.UTFMax).
			Where("workspace_id = owner.id AND payload IS NOT NULL")
	})
}

// DeadLetterInput names a dead letter.
type DeadLetterInput struct {
	WorkspaceID string
	EventID     string
}

// takeLetter finds a dead letter for an OPERATOR, under the workspace's lock.
func takeLetter(ctx context.Context, tx *store.Tx, in DeadLetterInput) (*Workspace, *DeadLetter, error) {
	w, err := Find(ctx, tx, "workspaceId", in.WorkspaceID, access.Operator)
	if err != nil {
		return nil, nil, err
	}
	lock(tx, w.ID)
	letter, err := store.One[DeadLetter](ctx, tx, store.SQL(`SELECT event_id, stage, payload AS raw FROM tracker_dead_letter
		WHERE event_id = ? AND workspace_id = ? AND payload IS NOT NULL`, store.ParseID(in.EventID), w.ID))
	if err == nil && letter == nil {
		err = store.NotFound("eventId", "dead letter", in.EventID)
	}
	return w, letter, err
}

// Discard drops a dead letter for good. It needs OPERATOR.
func Discard(ctx context.Context, tx *store.Tx, in DeadLetterInput) (*Workspace, error) {
	w, letter, err := takeLetter(ctx, tx, in)
	if err == nil {
		tx.Queue(store.SQL("UPDATE tracker_dead_letter SET payload = NULL WHERE event_id = ?", letter.EventID))
	}
	return w, err
}

// Retry takes a dead letter off the list and repeats the stage that failed. What fails again comes back. It needs OPERATOR.
func Retry(ctx context.Context, tx *store.Tx, in DeadLetterInput) (*Workspace, error) {
	w, letter, err := takeLetter(ctx, tx, in)
	if err != nil {
		return nil, err
	}
	tx.Queue(store.SQL("DELETE FROM tracker_dead_letter WHERE event_id = ?", letter.EventID))
	if letter.Stage == decoding {
		Wake(tx, w.ID, true)
		return w, nil
	}
	m := message{Event: Event{ID: letter.EventID}}
	if err := json.Unmarshal(letter.Raw, &m); err != nil {
		return nil, err
	}
	if letter.Stage == sending {
		if err := m.restoreText(ctx, tx); err != nil {
			return nil, err
		}
		return w, m.send(tx)
	}
	for _, text := range []*string{m.From, m.To} {
		if text != nil {
			*text = cut(*text, MaxEventBytes/2)
		}
	}
	return w, publish(ctx, tx, []message{m})
}
