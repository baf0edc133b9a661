package change

import (
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/outbox"
)

// Republish queues issues and all their comments for a search index, and logs nothing.
// The caller holds their projects' locks, or an older state could get a later sequence than a concurrent edit.
func Republish(tx *store.Tx, issues ...Change) {
	publish(tx, issues, func(Change) outbox.Key { return outbox.ReindexIssue })
}

// publish queues one event for each change that has a routing key.
func publish(tx *store.Tx, changes []Change, key func(Change) outbox.Key) {
	if changes = store.Filter(changes, func(c Change) bool { return key(c) != "" }); len(changes) == 0 {
		return
	}
	tx.Queue(store.SQL("SELECT write_events(?, ?, ?, ?, ?, ?, ?, ?) WHERE outbox_is_open()",
		store.Map(changes, func(c Change) string { return string(key(c)) }),
		store.Map(changes, func(c Change) store.ID { return c.ProjectID }),
		store.Map(changes, func(c Change) store.ID { return c.IssueID }),
		store.Map(changes, func(c Change) store.ID { return c.CommentID }),
		store.Map(changes, func(c Change) store.ID { return c.FormerStatusID }),
		tx.UserID(), tx.Actor.Subject, tx.Now()))
}

var commentKeys = map[CommentAction]outbox.Key{
	CommentCreated: outbox.CommentCreated,
	CommentEdited:  outbox.CommentUpdated,
	CommentDeleted: outbox.CommentDeleted,
}

// routingKey is empty for what only a live board needs to hear.
func (c Change) routingKey() outbox.Key {
	switch {
	case c.Kind == RanksRebalanced, c.Left:
		return ""
	case c.Kind == ProjectChanged:
		return outbox.ProjectChanged
	case c.Kind == CommentsChanged:
		return commentKeys[c.Comment]
	case c.Kind == IssueCreated:
		return outbox.IssueCreated
	case c.Kind == IssueDeleted:
		return outbox.IssueDeleted
	case c.Kind == IssueRestored:
		return outbox.IssueRestored
	case c.Kind == IssueTransferred:
		return outbox.IssueTransferred
	case !c.FormerStatusID.IsZero():
		return outbox.IssueStatusChanged
	case c.Kind == IssueMoved && !c.Edited:
		return outbox.IssueReordered
	default:
		return outbox.IssueUpdated
	}
}
