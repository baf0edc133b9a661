// Package change records what operations do, in their own transactions. It imports no feature.
//
// An operation describes each thing that it did as a Change, and calls Record. Record alone raises an issue's version
// and writes its history, the project's log and the outbox, so they cannot disagree. Whatever reacts to changes
// reads the log afterwards: clients by their cursors, and features of the server as Followers.
package change

import (
	"slices"
	"time"

	"github.com/docket/docket/store"
)

// Kind says what happened.
type Kind string

// The kinds of change.
const (
	IssueCreated     Kind = "ISSUE_CREATED"
	IssueUpdated     Kind = "ISSUE_UPDATED"
	IssueMoved       Kind = "ISSUE_MOVED"
	IssueDeleted     Kind = "ISSUE_DELETED"
	IssueRestored    Kind = "ISSUE_RESTORED"
	IssueTransferred Kind = "ISSUE_TRANSFERRED"
	CommentsChanged  Kind = "COMMENTS_CHANGED"
	ProjectChanged   Kind = "PROJECT_CHANGED"
	CatalogChanged   Kind = "CATALOG_CHANGED"
	RanksRebalanced  Kind = "RANKS_REBALANCED"
)

// CommentAction says what happened to a comment.
type CommentAction int

// The things that can happen to a comment.
const (
	CommentCreated CommentAction = iota + 1
	CommentEdited
	CommentDeleted
)

// Change is one thing that an operation did to a project.
type Change struct {
	Kind      Kind
	ProjectID store.ID
	IssueID   store.ID
	CommentID store.ID
	Comment   CommentAction
	// Diffs hold each field's old and new value, and for a new issue its first values.
	Diffs []Diff

	// Revision is the issue's, which Record updates in memory too. With nil the issue's row is left alone.
	Revision *Revision
	// Columns hold the new values for the issue's row. They are not nil, though perhaps empty, exactly where
	// the issue's own fields changed: its comments, links and attachments are not among those.
	Columns map[string]any

	// InTrash marks an issue that was and stays deleted. Only its history tells of the change.
	InTrash bool
	// Bulk marks one of many issues that changed with a catalog or a sprint. Clients get one PROJECT_CHANGED
	// for them all, which the operation has recorded before.
	Bulk bool
	// Imported marks what happened elsewhere and is only copied here. It is not news, and leaves updatedAt alone.
	Imported bool
	// By and At, unless zero, stand in the history for the caller and the present.
	By store.ID
	At time.Time
}

// Record queues changes, after any rows that the operation writes itself. The caller holds the locks of
// their projects, which is why each project's log is numbered with no gap and in commit order.
func Record(tx *store.Tx, changes ...Change) {
	saveIssues(tx, changes)
	entries := saveHistory(tx, changes)
	appendToLogs(tx, changes, entries)
	publish(tx, changes, Change.routingKey)
}

// RecordProjects records a change that is about no one issue, for each project.
func RecordProjects(tx *store.Tx, kind Kind, projects ...store.ID) {
	Record(tx, store.Map(projects, func(id store.ID) Change { return Change{Kind: kind, ProjectID: id} })...)
}

// KindOf decides, from a catalog entity, project, board or sprint as it is before an edit, what the edit is recorded as.
type KindOf[T any] func(before *T) Kind

// MayMoveCards is the KindOf for an edit after which clients load their boards again.
func MayMoveCards[T any](*T) Kind { return ProjectChanged }

// NamesOnly is the KindOf for an edit that adds to a list or renames, and leaves every card where it is.
func NamesOnly[T any](*T) Kind { return CatalogChanged }

// MovesCardsIf returns PROJECT_CHANGED where moves is set, and otherwise CATALOG_CHANGED.
func MovesCardsIf(moves bool) Kind {
	if moves {
		return ProjectChanged
	}
	return CatalogChanged
}

// reorder reports whether only the issue's rank changed.
func (c Change) reorder() bool { return c.Kind == IssueMoved && len(c.Diffs) == 0 }

// former returns the id that a field held before the change, or zero where the field did not change.
func (c Change) former(f Field) store.ID {
	if n := slices.IndexFunc(c.Diffs, func(d Diff) bool { return d.Field == f }); n >= 0 {
		return store.Deref(c.Diffs[n].From).ID
	}
	return store.ID{}
}
