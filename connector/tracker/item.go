package tracker

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"
)

// Field names a value of an item.
type Field string

// The fields that the connector follows. State holds a StatusCategory and Priority a Priority, spelled as in
// GraphQL, so that automation reads the same values from every tracker. Labels and Assignees hold a List.
const (
	Title       Field = "title"
	Description Field = "description"
	State       Field = "state"
	Priority    Field = "priority"
	Labels      Field = "labels"
	Assignees   Field = "assignees"
)

// The values of State.
const (
	Backlog   = "BACKLOG"
	Todo      = "TODO"
	Started   = "STARTED"
	Done      = "DONE"
	Cancelled = "CANCELLED"
)

// Fields holds some of an item's values.
type Fields map[Field]string

// Only returns the values of the fields that other has.
func (f Fields) Only(other Fields) Fields {
	only := make(Fields, len(other))
	for field := range other {
		only[field] = f[field]
	}
	return only
}

// List spells a set of names as a sorted JSON array, so that equal sets are equal text.
func List(names []string) string {
	sorted := append([]string{}, names...)
	slices.Sort(sorted)
	text, _ := json.Marshal(slices.Compact(sorted)) // Strings always encode.
	return string(text)
}

// Uncounted is the CommentCount of an item whose tracker does not say.
const Uncounted = -1

// Item is an issue as its tracker holds it.
type Item struct {
	Ref
	Number int
	// Name is what people call it, such as OPS-12.
	Name         string
	Fields       Fields
	CommentCount int
	// UpdatedAt is by the tracker's clock, and moves with a new comment too.
	UpdatedAt time.Time
}

// Comment is a comment as its tracker holds it.
type Comment struct {
	ID        string
	Mark      uuid.UUID
	Body      string
	CreatedAt time.Time
}
