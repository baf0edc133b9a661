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

// publish queues one message for each change that has a routing key. The database fills in the issue and the comment
// as they then are, so that a drag neither loads a description nor takes another round trip under the lock.
func publish(tx *store.Tx, changes []Change, key func(Change) outbox.Key) {
	if tx.NoBroker() {
		return
	}
	if changes = store.Filter(changes, func(c Change) bool { return key(c) != "" }); len(changes) == 0 {
		return
	}
	tx.Queue(store.SQL("SELECT write_events(?, ?, ?, ?, ?, ?, ?, ?)",
		store.Map(changes, func(c Change) string { return string(key(c)) }),
		store.Map(changes, func(c Change) store.ID { return c.ProjectID }),
		store.Map(changes, func(c Change) store.ID { return c.IssueID }),
		store.Map(changes, func(c Change) store.ID { return c.CommentID }),
		store.Map(changes, func(c Change) store.ID { return c.former(Status) }),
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
	case c.Kind == RanksRebalanced, c.InTrash:
		return ""
	case c.Kind == ProjectChanged, c.Kind == CatalogChanged:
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
	case !c.former(Status).IsZero():
		return outbox.IssueStatusChanged
	case c.reorder():
		return outbox.IssueReordered
	default:
		return outbox.IssueUpdated
	}
}
