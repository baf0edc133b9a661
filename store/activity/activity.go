// Package activity reads issues' history, which package change writes. Entries hold names as they read at the time.
package activity

import (
	"context"
	"time"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
)

// Activity is one entry in an issue's history.
type Activity struct {
	bun.BaseModel `bun:"table:activity,alias:a"`

	ID         store.ID
	IssueID    store.ID
	Kind       change.ActivityKind
	Field      *string
	FieldName  *string
	FromID     store.ID
	FromText   *string
	FromTextID store.ID
	ToID       store.ID
	ToText     *string
	ToTextID   store.ID
	ActorID    store.ID
	CreatedAt  time.Time
}

// Value is one side of an entry. A nil Value is an empty field.
type Value struct {
	RefID *store.ID
	// Inline is the text, unless that is long. LongTexts then reads it by TextID.
	Inline string
	TextID store.ID
}

// From returns the value before the change.
func (a *Activity) From() *Value { return valueOf(a.FromID, a.FromText, a.FromTextID) }

// To returns the value after the change.
func (a *Activity) To() *Value { return valueOf(a.ToID, a.ToText, a.ToTextID) }

func valueOf(id store.ID, text *string, textID store.ID) *Value {
	if text == nil && textID.IsZero() {
		return nil
	}
	return &Value{id.OrNil(), store.Deref(text), textID}
}

// CommentID returns the comment that the entry announces, or zero.
func (a *Activity) CommentID() store.ID {
	if a.Kind != change.Commented {
		return store.ID{}
	}
	return a.ToID
}

// LongTexts returns the text for each Value.TextID.
func LongTexts(ctx context.Context, tx *store.Tx, ids []store.ID) ([]string, error) {
	type row struct{ Text string }
	rows, err := store.Related[row](ctx, tx, ids, store.SQL("SELECT text FROM activity_text WHERE id = owner.id"))
	return store.Map(rows, func(found []*row) string { return store.Deref(store.First(found)).Text }), err
}

var oldestFirst = store.Order[*Activity]{
	Name:     "activity",
	Segments: []store.Segment{store.By[time.Time]("a.created_at", "a.id")},
	Position: func(a *Activity) store.Position { return store.Position{Key: a.CreatedAt, Tie: a.ID} },
}

// List returns the history of each issue, oldest first. The caller has read the issues, and so may see them.
func List(tx *store.Tx, issues []store.ID, args store.PageArgs) (store.Listing[*Activity], error) {
	return store.ListRelated(tx, issues, oldestFirst, args, func() *bun.SelectQuery {
		return store.Select[Activity]().Where("issue_id = owner.id")
	})
}

// AddedBy returns the entries that each change added to its issue's history. The caller has read the changes, and so may see them.
func AddedBy(ctx context.Context, tx *store.Tx, changes []*change.Entry) ([][]*Activity, error) {
	return store.Lists[Activity](ctx, tx, len(changes), store.SQL(`SELECT c.n, a.*
		FROM unnest(?::uuid[], ?::timestamptz[], ?::uuid[], ?::uuid[]) WITH ORDINALITY AS c (issue_id, at, first, last, n), LATERAL (?) AS a`,
		store.Map(changes, func(c *change.Entry) store.ID { return c.Subject }),
		store.Map(changes, func(c *change.Entry) *time.Time { return c.EntriesAt }),
		store.Map(changes, func(c *change.Entry) store.ID { return c.FirstEntry }),
		store.Map(changes, func(c *change.Entry) store.ID { return c.LastEntry }),
		store.Select[Activity]().Where("a.issue_id = c.issue_id AND a.created_at = c.at AND a.id BETWEEN c.first AND c.last").Order("a.id")))
}
