// Package comment holds the comments on issues.
package comment

import (
	"context"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
)

// Comment is a remark on an issue. The model reads a view that shows it only while its issue shows.
type Comment struct {
	bun.BaseModel `bun:"table:comment"`

	ID        store.ID `bun:",pk"`
	IssueID   store.ID
	AuthorID  store.ID
	Body      string
	CreatedAt time.Time
	EditedAt  *time.Time
}

var oldestFirst = store.Order[*Comment]{
	Name:     "comment",
	Segments: []store.Segment{store.By[time.Time]("created_at", "id")},
	Position: func(c *Comment) store.Position { return store.Position{Key: c.CreatedAt, Tie: c.ID} },
}

// List returns the comments on each issue, oldest first.
func List(tx *store.Tx, issues []store.ID, args store.PageArgs) (store.Listing[*Comment], error) {
	return store.ListRelated(tx, issues, oldestFirst, args, func() *bun.SelectQuery {
		return store.Select[Comment]().Where("issue_id = owner.id")
	})
}

// CheckBody refuses the input field body where it is blank or cannot be stored.
func CheckBody(body string) error {
	var check store.Check
	if strings.TrimSpace(check.Text("body", body, store.MaxText)) == "" {
		check.Fail(fault.Invalid("body", "The body must not be empty."))
	}
	return check.Err
}

// CreateInput describes a new comment.
type CreateInput struct {
	// ID, where the client chooses it, makes a retry answer the comment that the first try made.
	ID      *string
	IssueID string
	Body    string
}

// Create adds a comment to an issue. It needs MEMBER.
func Create(ctx context.Context, tx *store.Tx, in CreateInput) (*Comment, error) {
	id, err := store.ChosenID(in.ID)
	if err != nil {
		return nil, err
	}
	on, err := issue.LockOne(ctx, tx, "issueId", in.IssueID)
	if err != nil {
		return nil, err
	}
	if in.ID != nil {
		if made, err := findRetry(ctx, tx, id, on); made != nil || err != nil {
			return made, err
		}
	}
	if err := CheckBody(in.Body); err != nil {
		return nil, err
	}
	c := &Comment{ID: id, IssueID: on.ID, AuthorID: tx.UserID(), Body: in.Body, CreatedAt: tx.Now()}
	store.Insert(tx, rowOf(c))
	record(tx, on, change.CommentCreated, c)
	return c, nil
}

func findRetry(ctx context.Context, tx *store.Tx, id store.ID, on *issue.Issue) (*Comment, error) {
	kinds, err := store.KindsOf(ctx, tx, []store.ID{id})
	if err != nil || kinds[0] == "" {
		return nil, err
	}
	made, err := store.Get[Comment](ctx, tx, id)
	if err == nil && (made == nil || made.IssueID != on.ID || made.AuthorID != tx.UserID()) {
		return nil, store.IDTaken(id)
	}
	return made, err
}

// Import queues checked comments from elsewhere on issues of one project, whose lock the caller holds.
func Import(tx *store.Tx, project store.ID, comments ...*Comment) {
	store.Insert(tx, store.Map(comments, rowOf)...)
	change.Record(tx, store.Map(comments, func(c *Comment) change.Change {
		return change.Change{
			Kind: change.CommentsChanged, ProjectID: project, IssueID: c.IssueID, CommentID: c.ID, Comment: change.CommentCreated,
			Imported: true, By: c.AuthorID, At: c.CreatedAt,
		}
	})...)
}

// UpdateInput holds a comment's new text.
type UpdateInput struct {
	ID   string
	Body string
}

// Update rewrites a comment. It needs MEMBER of its author, and ADMIN of anyone else.
func Update(ctx context.Context, tx *store.Tx, in UpdateInput) (*Comment, error) {
	c, on, err := lock(ctx, tx, in.ID)
	if err == nil {
		err = CheckBody(in.Body)
	}
	if err != nil || c.Body == in.Body {
		return c, err
	}
	c.Body, c.EditedAt = in.Body, new(tx.Now())
	tx.Queue(store.Bun.NewUpdate().Model(rowOf(c)).Column("body", "folded", "edited_at").WherePK())
	record(tx, on, change.CommentEdited, c)
	return c, nil
}

// Delete removes a comment for good. It needs MEMBER of its author, and ADMIN of anyone else.
func Delete(ctx context.Context, tx *store.Tx, in store.ByRef) (store.ID, error) {
	c, on, err := lock(ctx, tx, in.ID)
	if err != nil {
		return store.ID{}, err
	}
	tx.Queue(store.Bun.NewDelete().Model(c).WherePK())
	record(tx, on, change.CommentDeleted, c)
	return c.ID, nil
}

func lock(ctx context.Context, tx *store.Tx, ref string) (*Comment, *issue.Issue, error) {
	return issue.LockOwned(ctx, tx, "comment", ref, func(c *Comment) (_, _ store.ID) { return c.IssueID, c.AuthorID })
}

func record(tx *store.Tx, on *issue.Issue, action change.CommentAction, c *Comment) {
	done := on.Touched(change.CommentsChanged)
	done.CommentID, done.Comment = c.ID, action
	change.Record(tx, done)
}
