package outbox

import (
	"encoding/json"
	"time"

	"github.com/docket/docket/store"
)

// Key is a routing key. It says what happened, while a message's type says what its body holds.
type Key string

// The routing keys of changes to projects.
const (
	IssueCreated       Key = "issue.created"
	IssueUpdated       Key = "issue.updated"
	IssueStatusChanged Key = "issue.status_changed"
	IssueReordered     Key = "issue.reordered"
	IssueDeleted       Key = "issue.deleted"
	IssueRestored      Key = "issue.restored"
	IssueTransferred   Key = "issue.transferred"
	CommentCreated     Key = "comment.created"
	CommentUpdated     Key = "comment.updated"
	CommentDeleted     Key = "comment.deleted"
	ProjectChanged     Key = "project.changed"
	// ReindexIssue and ReindexComment repeat what an index should hold. Nothing changed,
	// so they stay clear of the patterns issue.* and comment.*.
	ReindexIssue   Key = "reindex.issue"
	ReindexComment Key = "reindex.comment"
)

// SearchKeys are the keys that lead to the search service's queue.
var SearchKeys = []Key{
	IssueCreated, IssueUpdated, IssueStatusChanged, IssueDeleted, IssueRestored, IssueTransferred,
	CommentCreated, CommentUpdated, CommentDeleted, ReindexIssue, ReindexComment,
}

// Message is an event on its way out. Its JSON fields are those that every message has.
type Message struct {
	ID        store.ID  `json:"id"`
	Type      string    `json:"type"`
	Sequence  int64     `json:"sequence"`
	Tenant    string    `json:"tenant"`
	CreatedAt time.Time `json:"occurredAt"`

	Key Key `json:"-"`
	// Body is a JSON object with the properties of the message's type.
	Body     []byte `json:"-"`
	Refusals int    `json:"-"`
}

// JSON returns the whole message, which is the same at every attempt.
func (m Message) JSON() []byte {
	m.CreatedAt = m.CreatedAt.UTC()
	envelope, _ := json.Marshal(m) // Ids, text, a number and a time.
	if len(m.Body) <= len("{}") {
		return envelope
	}
	// Joining the two objects as text spares decoding a description that may be a megabyte long.
	envelope[len(envelope)-1] = ','
	return append(envelope, m.Body[1:]...)
}
