package diff

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/docket/docket/connector/tracker"
)

// Kind is a value of the GraphQL enum TrackerEventKind.
type Kind string

// What can happen to an item.
const (
	Created   Kind = "ITEM_CREATED"
	Changed   Kind = "ITEM_CHANGED"
	Commented Kind = "ITEM_COMMENTED"
	Removed   Kind = "ITEM_REMOVED"
)

// Change is one thing that a person did to an item.
type Change struct {
	Kind     Kind
	Field    tracker.Field
	From, To string
	// occasion tells the change from an equal one at another time.
	occasion string
}

func occasion(at time.Time, revision int) string { return fmt.Sprint(at.UnixMicro(), "/", revision) }

// CommentID is the tracker's id of the comment, and empty for any other kind of change.
func (c Change) CommentID() string {
	if c.Kind != Commented {
		return ""
	}
	return c.occasion
}

// Creation is the change that brought the item into the project. It carries the title.
func (s Snapshot) Creation() Change {
	return Change{Kind: Created, To: s.Fields[tracker.Title], occasion: occasion(s.UpdatedAt, 0)}
}

// Removal is the change that took the item out of the project.
func (s Snapshot) Removal() Change {
	return Change{Kind: Removed, occasion: occasion(s.UpdatedAt, s.Revision)}
}

// ID is a hash of the change and of where it happened, so that a repeat can be dropped.
func (c Change) ID(workspace uuid.UUID, projectID, itemID string) uuid.UUID {
	return uuid.NewSHA1(workspace, fmt.Appendf(nil, "%q", []string{
		projectID, itemID, string(c.Kind), string(c.Field), c.From, c.To, c.occasion,
	}))
}
