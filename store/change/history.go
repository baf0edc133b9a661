package change

import (
	"cmp"
	"crypto/sha256"
	"time"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
)

// ActivityKind says what an entry of an issue's history is about.
type ActivityKind string

// The kinds of entries.
const (
	Created       ActivityKind = "CREATED"
	StatusChanged ActivityKind = "STATUS_CHANGED"
	FieldChanged  ActivityKind = "FIELD_CHANGED"
	Commented     ActivityKind = "COMMENTED"
	Linked        ActivityKind = "LINKED"
	Unlinked      ActivityKind = "UNLINKED"
	Deleted       ActivityKind = "DELETED"
	Restored      ActivityKind = "RESTORED"
	Attached      ActivityKind = "ATTACHED"
	Detached      ActivityKind = "DETACHED"
	Transferred   ActivityKind = "TRANSFERRED"
)

// maxInlineText is the most bytes of text that an entry holds itself. A longer one is stored once for all entries of its issue.
const maxInlineText = 1024

// activity is an entry of an issue's history, as it is written. Package activity reads them.
type activity struct {
	bun.BaseModel `bun:"table:activity"`

	ID        store.ID
	IssueID   store.ID
	ProjectID store.ID
	Kind      ActivityKind
	Field     *string
	FieldName *string
	From      side `bun:"embed:from_"`
	To        side `bun:"embed:to_"`
	// Initial holds a new issue's values by field: ids, numbers, dates and the names of priorities.
	Initial   map[string][]any
	Imported  bool
	ActorID   store.ID
	CreatedAt time.Time
}

// side is a Value as it is stored.
type side struct {
	ID     store.ID
	Number *float64
	Text   *string
	TextID store.ID
}

// Span names the entries that a change added to its issue's history. They share a time, and their ids follow each other.
type Span struct {
	EntriesAt             *time.Time
	FirstEntry, LastEntry store.ID
}

// saveHistory queues the changes' entries, and returns those of each.
func saveHistory(tx *store.Tx, changes []Change) []Span {
	var all []*activity
	spans := make([]Span, len(changes))
	for n, c := range changes {
		entries := c.entries(tx)
		for _, a := range entries {
			a.ID, a.IssueID, a.ProjectID, a.Imported = store.NewID(), c.IssueID, c.ProjectID, c.Imported
			a.ActorID, a.CreatedAt = cmp.Or(c.By, tx.UserID()), cmp.Or(c.At, tx.Now())
			spans[n] = Span{&a.CreatedAt, entries[0].ID, a.ID}
		}
		all = append(all, entries...)
	}
	if moved := store.Filter(changes, func(c Change) bool { return c.Kind == IssueTransferred }); moved != nil {
		// A project's feed tells the whole story of the issues that are in it now.
		tx.Queue(store.SQL("UPDATE activity SET project_id = ? WHERE issue_id = ANY(?)",
			moved[0].ProjectID, store.Map(moved, func(c Change) store.ID { return c.IssueID })))
	}
	store.Insert(tx, all...)
	return spans
}

func (c Change) entries(tx *store.Tx) (entries []*activity) {
	if c.Kind == IssueCreated {
		return []*activity{{Kind: Created, Initial: initialValues(c.Diffs)}}
	}
	for _, d := range c.Diffs {
		a := &activity{Kind: d.kind(), From: saveSide(tx, c.IssueID, d.From), To: saveSide(tx, c.IssueID, d.To)}
		if a.Kind == FieldChanged {
			a.Field, a.FieldName = &d.Field.Key, &d.Field.Name
		}
		entries = append(entries, a)
	}
	switch {
	case c.Kind == IssueDeleted:
		entries = append(entries, &activity{Kind: Deleted})
	case c.Kind == IssueRestored:
		entries = append(entries, &activity{Kind: Restored})
	case c.Comment == CommentCreated:
		// The history holds no copy of the body, which its author may want gone.
		entries = append(entries, &activity{Kind: Commented, To: side{ID: c.CommentID, Text: new("")}})
	}
	return entries
}

func (d Diff) kind() ActivityKind {
	switch {
	case d.Field == Status:
		return StatusChanged
	case d.Field == Project:
		return Transferred
	case d.Field == Links && d.From == nil:
		return Linked
	case d.Field == Links:
		return Unlinked
	case d.Field == Attachments && d.From == nil:
		return Attached
	case d.Field == Attachments && d.To == nil:
		return Detached
	default:
		return FieldChanged
	}
}

// initialValues leaves prose out, since that is kept once: in the issue, until an edit moves it to the history.
func initialValues(diffs []Diff) map[string][]any {
	initial := make(map[string][]any, len(diffs))
	for _, d := range diffs {
		var typed any = d.To.Text
		switch {
		case d.To.Prose:
			continue
		case d.To.Number != nil:
			typed = *d.To.Number
		case !d.To.ID.IsZero():
			typed = d.To.ID
		}
		initial[d.Field.Key] = append(initial[d.Field.Key], typed)
	}
	return initial
}

// saveSide returns a value as an entry holds it, and queues a long text that the issue's history lacks.
func saveSide(tx *store.Tx, issue store.ID, v *Value) side {
	switch {
	case v == nil:
		return side{}
	case len(v.Text) <= maxInlineText:
		return side{ID: v.ID, Number: v.Number, Text: &v.Text}
	}
	hash := sha256.Sum256(append(issue[:], v.Text...))
	id := store.ID(hash[:16])
	tx.Queue(store.SQL("INSERT INTO activity_text (id, issue_id, text) VALUES (?, ?, ?) ON CONFLICT DO NOTHING", id, issue, v.Text))
	return side{TextID: id}
}
