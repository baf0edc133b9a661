// Package activity holds each issue's history, as it read at the time.
package activity

import (
	"time"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
)

// Kind says what happened.
type Kind string

// The kinds of entries.
const (
	Created       Kind = "CREATED"
	StatusChanged Kind = "STATUS_CHANGED"
	FieldChanged  Kind = "FIELD_CHANGED"
	Commented     Kind = "COMMENTED"
	Linked        Kind = "LINKED"
	Unlinked      Kind = "UNLINKED"
	Deleted       Kind = "DELETED"
	Restored      Kind = "RESTORED"
	Attached      Kind = "ATTACHED"
	Detached      Kind = "DETACHED"
	Transferred   Kind = "TRANSFERRED"
)

// Activity is one entry in an issue's history.
type Activity struct {
	bun.BaseModel `bun:"table:activity"`

	ID        store.ID
	IssueID   store.ID
	Kind      Kind
	Field     *string
	FieldName *string
	FromID    store.ID
	FromText  *string
	ToID      store.ID
	ToText    *string
	ActorID   store.ID
	CreatedAt time.Time
}

// Value is one side of a change. A nil Value is an empty field.
type Value struct {
	RefID *store.ID
	Text  string
}

// Ref answers the value for something that has an id.
func Ref(id store.ID, text string) *Value { return &Value{&id, text} }

// Field is something that can change: its name in the schema or a custom field's id, and what people call it.
type Field struct{ Key, Name string }

// New answers an entry by the transaction's actor.
func New(tx *store.Tx, issue store.ID, kind Kind, from, to *Value) *Activity {
	a := &Activity{ID: store.NewID(), IssueID: issue, Kind: kind, ActorID: tx.UserID(), CreatedAt: tx.Now()}
	if from != nil {
		a.FromID, a.FromText = store.Deref(from.RefID), &from.Text
	}
	if to != nil {
		a.ToID, a.ToText = store.Deref(to.RefID), &to.Text
	}
	return a
}

// Changed answers the entry for a change of the field.
func (f Field) Changed(tx *store.Tx, issue store.ID, from, to *Value) *Activity {
	a := New(tx, issue, FieldChanged, from, to)
	a.Field, a.FieldName = &f.Key, &f.Name
	return a
}

// From answers the value before the change.
func (a *Activity) From() *Value { return valueOf(a.FromID, a.FromText) }

// To answers the value after the change.
func (a *Activity) To() *Value { return valueOf(a.ToID, a.ToText) }

func valueOf(id store.ID, text *string) *Value {
	if text == nil {
		return nil
	}
	return &Value{id.OrNil(), *text}
}

var oldestFirst = store.Order[*Activity]{
	Name:      "activity",
	Stretches: []store.Stretch{store.By[time.Time]("created_at", "id")},
	Position:  func(a *Activity) store.Position { return store.Position{Key: a.CreatedAt, Tie: a.ID} },
}

// List answers the history of each issue, oldest first. The caller has read the issues, and so may see them.
func List(tx *store.Tx, issues []store.ID, args store.PageArgs) (store.Listing[*Activity], error) {
	return store.ListRelated(tx, issues, oldestFirst, args, func() *bun.SelectQuery {
		return store.Select[Activity]().Where("issue_id = owner.id")
	})
}
