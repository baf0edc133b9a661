package issue

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/activity"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
)

// Delete puts an issue and all its descendants in the trash, and answers them. It needs MEMBER.
func Delete(ctx context.Context, tx *store.Tx, in store.ByRef) ([]*Issue, error) {
	root, locked, err := locking{}.lockLinked(ctx, tx, Ref{"id", in.ID})
	if err != nil {
		return nil, err
	}
	return cascade(ctx, tx, root, locked, activity.Deleted, change.IssueDeleted,
		store.SQL("deleted_at = ?, deleted_with = ?", tx.Now(), root.ID), store.SQL("id = ANY(?)", descendants(root.ID, "issue")))
}

// Restore brings back an issue and the descendants that were deleted with it, and answers them: none for
// an issue that is not in the trash. It needs MEMBER.
func Restore(ctx context.Context, tx *store.Tx, in store.ByRef) ([]*Issue, error) {
	root, locked, err := locking{trash: true}.lockLinked(ctx, tx, Ref{"id", in.ID})
	if err != nil || root.DeletedAt == nil {
		return nil, err
	}
	parent, err := store.Value[string](ctx, tx, store.SQL("SELECT key FROM stored_issue WHERE id = ? AND deleted_at IS NOT NULL", root.ParentID))
	if err != nil {
		return nil, err
	}
	if parent != "" {
		return nil, fault.New(fault.ParentDeleted, "The parent of %s is in the trash. Restore %s first.", root.Key, parent).At("id")
	}
	return cascade(ctx, tx, root, locked, activity.Restored, change.IssueRestored, store.SQL("deleted_at = NULL, deleted_with = NULL"),
		store.SQL("project_id = ? AND deleted_at = ? AND deleted_with = ?", root.ProjectID, *root.DeletedAt, root.ID))
}

// cascade changes a root and descendants of it, and answers them: the root, then the others by number.
func cascade(ctx context.Context, tx *store.Tx, root *Issue, locked []store.ID,
	entry activity.Kind, kind change.Kind, set, where store.Query,
) ([]*Issue, error) {
	issues, err := rewrite(ctx, tx, set, where)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(issues, rootFirst(root.ID))
	store.Insert(tx, store.Map(issues, func(i *Issue) *activity.Activity { return activity.New(tx, i.ID, entry, nil, nil) })...)
	change.Record(tx, store.Map(issues, func(i *Issue) change.Change {
		return change.Change{Kind: kind, ProjectID: i.ProjectID, IssueID: i.ID, Edited: true}
	})...)
	return issues, tellLinked(ctx, tx, issues, locked)
}

func rootFirst(root store.ID) func(a, b *Issue) int {
	place := func(i *Issue) int {
		if i.ID == root {
			return 0
		}
		return i.Number
	}
	return func(a, b *Issue) int { return cmp.Compare(place(a), place(b)) }
}

// Purge removes for good what was deleted before the cutoff, with all that hangs on it, and answers how many deletions that was.
// The issues' numbers are never given again.
func Purge(ctx context.Context, db *store.DB, cutoff time.Time) (purged int, err error) {
	// Descendants were deleted with their root or before it, and go with it.
	expired := store.SQL("deleted_at < ? AND deleted_with = id", cutoff)
	projects, err := findWork(ctx, db, store.SQL("SELECT DISTINCT tenant, project_id AS id FROM stored_issue WHERE ?", expired))
	for _, w := range projects {
		for n := 1; n > 0 && err == nil; purged += n {
			n, err = store.Write(ctx, db, access.System(w.Tenant), func(tx *store.Tx) (int, error) {
				tx.QueueProjectLocks(store.SQL("SELECT ?::uuid", w.ID), new([]store.ID))
				gone, err := store.Values[store.ID](ctx, tx, store.SQL(`DELETE FROM stored_issue
					WHERE id = ANY (ARRAY(SELECT id FROM stored_issue WHERE project_id = ? AND ? LIMIT 100)) RETURNING id`, w.ID, expired))
				return len(gone), err
			})
		}
	}
	return purged, err
}
