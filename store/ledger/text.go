package ledger

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
)

// The text in an event of one of this server's own projects still belongs to its issue. These conditions say when it shows.
var (
	whileLive = store.SQL("project_of_issue(event.issue_id) IS NOT NULL")
	// The view checks for a grant on the space. What the workspace filed needs none, while it is where it was filed.
	whileReadable = store.SQL(`EXISTS (SELECT FROM issue WHERE id = event.issue_id OFFSET 0) OR event.key IS NOT NULL
		AND project_of_issue(event.issue_id)::text = (SELECT project_id FROM tracker_item WHERE id = event.issue_id)`)
)

// selectEvents selects events, with the text of this server's issues only where a condition holds.
func selectEvents(shown store.Query) *bun.SelectQuery {
	return store.Select[Event]().ExcludeColumn("from_text", "to_text").
		Join("LEFT JOIN LATERAL (?) AS shown ON true", store.SQL(`SELECT event.from_text,
				coalesce(event.to_text, (SELECT body FROM stored_comment WHERE id = event.comment_id AND (issue_id = event.issue_id) IS TRUE)) AS to_text
			WHERE event.issue_id IS NULL OR (?) OFFSET 0`, shown)).
		ColumnExpr("shown.from_text, shown.to_text")
}

// storedText returns the two columns of text to store for an event. A comment here is read from its issue instead.
// The lock keeps a purge from passing the event by, and an issue that is being purged gives no text.
func (m message) storedText() store.Query {
	to := m.To
	if !m.CommentID.IsZero() {
		to = nil
	}
	return store.SQL(`SELECT ?0::text AS from_text, ?1::text AS to_text
		WHERE ?2::uuid IS NULL OR EXISTS (SELECT FROM issue_text WHERE issue_id = ?2 FOR KEY SHARE SKIP LOCKED)`, m.From, to, m.issueID())
}

// issueID is zero unless the event is of one of this server's own projects.
func (m message) issueID() store.ID {
	if m.Tracker != Docket {
		return store.ID{}
	}
	return store.ParseID(m.ItemID)
}

// restoreText gives a dead letter of one of this server's own projects the text that its event still has.
func (m *message) restoreText(ctx context.Context, tx *store.Tx) error {
	if m.Tracker != Docket {
		return nil
	}
	event, err := store.One[Event](ctx, tx, selectEvents(whileLive).Where("event.id = ?", m.ID))
	m.From, m.To = store.Deref(event).From, store.Deref(event).To
	return err
}
