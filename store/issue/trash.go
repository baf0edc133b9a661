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
	"github.com/docket/docket/store/project"
)

// Delete puts an issue and all its descendants in the trash, and answers them. It needs MEMBER.
func Delete(ctx context.Context, tx *store.Tx, in store.ByRef) ([]*Issue, error) {
	root, locked, err := locking{}.lockLinked(ctx, tx, Ref{"id", in.ID})
	if err != nil {
		return nil, err
	}
	return cascade(ctx, tx, root, locked, activity.Deleted, change.IssueDeleted,
		store.SQL("deleted_at = ?, deleted_with = ?", tx.Now(), root.ID), store.SQL("id = ANY(?) AND deleted_with IS NULL", descendants(root.ID)))
}

// Restore brings back an issue and the descendants that were deleted with it, and answers them: none for
// an issue that is not in the trash. It needs MEMBER.
func Restore(ctx context.Context, tx *store.Tx, in store.ByRef) ([]*Issue, error) {
	root, locked, err := locking{trash: true}.lockLinked(ctx, tx, Ref{"id", in.ID})
	if err != nil || root.DeletedAt == nil {
		return nil, err
	}
	top, err := store.Value[string](ctx, tx, store.SQL(`WITH RECURSIVE line (parent_id, key, height) AS (
			SELECT ?::uuid, '' COLLATE "C", 0
			UNION ALL SELECT i.parent_id, i.key, height + 1 FROM line JOIN stored_issue i ON i.id = line.parent_id AND deleted_at IS NOT NULL)
		SELECT key FROM line ORDER BY height DESC LIMIT 1`, root.ParentID))
	if err != nil {
		return nil, err
	}
	if top != "" {
		return nil, fault.New(fault.ParentDeleted, "The parent of %s is in the trash. Restore %s first.", root.Key, top).At("id")
	}
	if err := leaveUnfitParent(ctx, tx, root); err != nil {
		return nil, err
	}
	return cascade(ctx, tx, root, locked, activity.Restored, change.IssueRestored, store.SQL("deleted_at = NULL, deleted_with = NULL"),
		store.SQL("project_id = ? AND deleted_at = ? AND deleted_with = ?", root.ProjectID, *root.DeletedAt, root.ID))
}

// leaveUnfitParent takes a deleted issue from a parent that has since got a type or a project whose rules refuse the pair.
// Those changes looked only at the children outside the trash. A pair that new rules alone refuse stays, as any other does.
func leaveUnfitParent(ctx context.Context, tx *store.Tx, i *Issue) error {
	parent, err := store.One[Issue](ctx, tx, store.Select[Issue]().Where("id = ?", i.ParentID).
		Where("EXISTS (SELECT FROM activity WHERE issue_id = i.id AND created_at > ? AND (field = ? OR kind = ?))",
			*i.DeletedAt, typeField.Key, string(activity.Transferred)))
	if parent == nil {
		return err
	}
	projects, err := project.Projects.Read(ctx, tx)
	if err != nil || projects.Get(i.ProjectID).Allows(parent.TypeID, i.TypeID) {
		return err
	}
	tx.Queue(store.SQL("UPDATE stored_issue SET parent_id = NULL WHERE id = ?", i.ID))
	store.Insert(tx, parentField.Changed(tx, i.ID, activity.Ref(parent.ID, parent.Key), nil))
	return nil
}

// DeletedParents answers each issue's parent where that is in the trash, and otherwise nil.
func DeletedParents(ctx context.Context, tx *store.Tx, issues []*Issue) ([]*Issue, error) {
	parents, err := store.Related[Issue](ctx, tx, store.Map(issues, func(i *Issue) store.ID { return i.ParentID }),
		withTrash(store.Select[Issue]()).Where("id = owner.id AND deleted_at IS NOT NULL"))
	return store.Map(parents, store.First[*Issue]), err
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

// PurgeOne removes a deleted issue and its descendants for good, ahead of their time. It needs ADMIN.
func PurgeOne(ctx context.Context, tx *store.Tx, in store.ByRef) (store.ID, error) {
	locked, err := locking{trash: true}.lock(ctx, tx, Ref{"id", in.ID})
	if err != nil {
		return store.ID{}, err
	}
	i := locked[0]
	if err := tx.Require(i.SpaceID, access.Admin); err != nil {
		return store.ID{}, err
	}
	if i.DeletedAt == nil {
		return store.ID{}, fault.Invalid("id", "%s is not in the trash. Delete it first.", i.Key)
	}
	tx.Queue(store.SQL("DELETE FROM stored_issue WHERE id = ANY(?)", descendants(i.ID)))
	return i.ID, nil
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
