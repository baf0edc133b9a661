package change

import (
	"slices"

	"github.com/docket/docket/store"
)

// Field is something about an issue that can change: its name in the schema or a custom field's id, and what people call it.
type Field struct{ Key, Name string }

// The fields whose changes have kinds of their own in the history.
var (
	Status      = Field{"status", "Status"}
	Project     = Field{"project", "Project"}
	Links       = Field{"links", "Links"}
	Attachments = Field{"attachments", "Attachments"}
)

// Diff is a field's change. A nil side is empty. A field that holds a set has a Diff for each member that came or went.
type Diff struct {
	Field    Field
	From, To *Value
}

// Value is one side of a Diff.
type Value struct {
	// Text is the value as people read it at the time.
	Text string
	// ID or Number is set where the value is one.
	ID     store.ID
	Number *float64
	// Prose marks text that a person wrote freely.
	Prose bool
}

// Ref returns the value for something that has an id, or nil for the zero id.
func Ref(id store.ID, name func(store.ID) string) *Value {
	if id.IsZero() {
		return nil
	}
	return &Value{ID: id, Text: name(id)}
}

// Members returns a Diff for each id that has left a set, and then for each that has joined it.
func (f Field) Members(from, to []store.ID, name func(store.ID) string) (diffs []Diff) {
	for _, id := range from {
		if !slices.Contains(to, id) {
			diffs = append(diffs, Diff{Field: f, From: Ref(id, name)})
		}
	}
	for _, id := range to {
		if !slices.Contains(from, id) {
			diffs = append(diffs, Diff{Field: f, To: Ref(id, name)})
		}
	}
	return diffs
}
