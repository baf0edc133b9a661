// Package event holds the messages that Docket publishes. docs/asyncapi.yaml describes them for consumers.
package event

import (
	"time"

	"github.com/google/uuid"
)

// Key is a routing key. It says what happened, while a message's type says what its body holds.
type Key string

// The routing keys.
const (
	IssueCreated       Key = "issue.created"
	IssueUpdated       Key = "issue.updated"
	IssueStatusChanged Key = "issue.status_changed"
	IssueReordered     Key = "issue.reordered"
	IssueDeleted       Key = "issue.deleted"
	IssueRestored      Key = "issue.restored"
	IssuePurged        Key = "issue.purged"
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
	IssueCreated, IssueUpdated, IssueStatusChanged, IssueDeleted, IssueRestored, IssuePurged,
	CommentCreated, CommentUpdated, CommentDeleted, ReindexIssue, ReindexComment,
}

// Message is an event as it goes to the broker. Every attempt sends the same one.
type Message struct {
	ID        uuid.UUID
	Tenant    string
	Key       Key
	Type      string
	Body      []byte
	CreatedAt time.Time
}

// Actor is the user who made a change.
type Actor struct {
	ID      uuid.UUID `json:"id"`
	Subject string    `json:"subject"`
}

// Origin says where a change happened and who made it. Actor is nil for a background job or a command.
type Origin struct {
	SpaceID   uuid.UUID `json:"spaceId"`
	ProjectID uuid.UUID `json:"projectId"`
	Actor     *Actor    `json:"actor"`
}

// Subject names the issue that an event is about, and its version at the time.
type Subject struct {
	Origin
	IssueID uuid.UUID `json:"issueId"`
	Version int       `json:"version"`
}

// IssueIndexEvent holds a live issue as a change left it.
type IssueIndexEvent struct {
	Subject
	Key         string     `json:"key"`
	Title       string     `json:"title"`
	Description *string    `json:"description"`
	TypeID      uuid.UUID  `json:"typeId"`
	StatusID    uuid.UUID  `json:"statusId"`
	Priority    string     `json:"priority"`
	AssigneeID  *uuid.UUID `json:"assigneeId"`
	ParentID    *uuid.UUID `json:"parentId"`
	// CommentsFollow tells an index to drop the comments that it holds, because all of them are sent again.
	CommentsFollow bool `json:"commentsFollow"`
}

// IssueDeleteIndexEvent takes an issue and its comments out of an index.
type IssueDeleteIndexEvent struct {
	Subject
}

// CommentIndexEvent holds a comment as a change left it. A deleted one has no body.
type CommentIndexEvent struct {
	Subject
	CommentID uuid.UUID `json:"commentId"`
	Body      string    `json:"body"`
	Deleted   bool      `json:"deleted"`
}

// IssueReorderEvent says that an issue's rank changed and nothing else.
type IssueReorderEvent struct {
	Subject
}

// ProjectChangeEvent says that a project's settings, boards, sprints or catalogs changed.
type ProjectChangeEvent struct {
	Origin
}
