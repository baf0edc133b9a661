// Package change records what operations do, in their own transactions. It imports no feature.
package change

import (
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
	// Edited is set where more of the issue's own fields changed than its rank.
	Edited bool
	// FormerStatusID is set where the issue's status changed.
	FormerStatusID store.ID
	CommentID      store.ID
	Comment        CommentAction
	// Left marks a transfer's record in the project that the issue has left.
	Left bool
	// Bulk marks one of many issues that changed with a catalog or a sprint. The log has one PROJECT_CHANGED for them all.
	Bulk bool
}

// Record queues changes for the log and the outbox, after the rows that they describe are written. The caller holds their
// projects' locks, which is why each project's log is numbered with no gap and in commit order.
func Record(tx *store.Tx, changes ...Change) {
	publish(tx, changes, Change.routingKey)
	byProject := map[store.ID][]Change{}
	for _, c := range changes {
		if !c.Bulk {
			byProject[c.ProjectID] = append(byProject[c.ProjectID], c)
		}
	}
	for project, logged := range byProject {
		kinds := store.Map(logged, func(c Change) string { return string(c.Kind) })
		issues := store.Map(logged, func(c Change) store.ID { return c.IssueID })
		var head []int64
		store.QueueValues(tx, &head, store.SQL(`WITH head AS (
				UPDATE project_head SET last_change = last_change + ?1 WHERE project_id = ?0
				RETURNING project_id, last_change - ?1 AS before),
			logged AS (
				INSERT INTO change (project_id, number, kind, issue_id, actor_id, created_at)
				SELECT project_id, before + n, kind, issue_id, ?4::uuid, ?5::timestamptz
				FROM head, unnest(?2::text[], ?3::uuid[]) WITH ORDINALITY AS c (kind, issue_id, n))
			SELECT before + ?1 FROM head`,
			project, len(logged), kinds, issues, tx.UserID(), tx.Now()))
		tx.AfterCommit(func() {
			store.Local[watches](tx.DB()).committed(projectKey{tx.Actor.Tenant, project}, store.First(head))
		})
	}
}

// RecordProjects records that boards, sprints or catalogs changed for the given projects.
func RecordProjects(tx *store.Tx, projects ...store.ID) {
	Record(tx, store.Map(projects, func(id store.ID) Change { return Change{Kind: ProjectChanged, ProjectID: id} })...)
}
