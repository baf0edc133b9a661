package issue

import (
	"cmp"
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
)

// Delete puts an issue and all its descendants in the trash, and returns them. It needs MEMBER.
func Delete(ctx context.Context, tx *store.Tx, in store.ByRef) ([]*Issue, error) {
	root, locked, err := locking{}.lockLinked(ctx, tx, Ref{"id", in.ID})
	if err != nil {
		return nil, err
	}
	return cascade(ctx, tx, change.IssueDeleted, root, locked, store.SQL("id = ANY(?) AND deleted_with IS NULL", descendants(root.ID)),
		func(_ *editor, d *draft) { d.DeletedAt, d.DeletedWith = new(tx.Now()), root.ID })
}

// Restore brings back an issue and the descendants that were deleted with it, and returns them: none for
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
	changed, err := changedParent(ctx, tx, root)
	if err != nil {
		return nil, err
	}
	deletedWithRoot := store.SQL("project_id = ? AND deleted_at = ? AND deleted_with = ?", root.ProjectID, *root.DeletedAt, root.ID)
	return cascade(ctx, tx, change.IssueRestored, root, locked, deletedWithRoot, func(e *editor, d *draft) {
		d.DeletedAt, d.before.DeletedWith = nil, root.ID
		// The parent's change looked only at the children outside the trash. A pair that new rules alone refuse stays, as any other does.
		if d.ID == root.ID && changed != nil && !d.project.Allows(changed.TypeID, d.TypeID) {
			d.ParentID, e.family.byID = store.ID{}, map[store.ID]*Issue{changed.ID: changed}
		}
	})
}

// changedParent returns a deleted issue's parent where that has since got another type or project, and otherwise nil.
func changedParent(ctx context.Context, tx *store.Tx, i *Issue) (*Issue, error) {
	return store.One[Issue](ctx, tx, store.Select[Issue]().Where("id = ?", i.ParentID).
		Where("EXISTS (SELECT FROM activity WHERE issue_id = i.id AND created_at > ? AND (field = 'type' OR kind = 'TRANSFERRED'))", *i.DeletedAt))
}

// DeletedParents returns each issue's parent where that is in the trash, and otherwise nil.
func DeletedParents(ctx context.Context, tx *store.Tx, issues []*Issue) ([]*Issue, error) {
	parents, err := store.Related[Issue](ctx, tx, store.Map(issues, func(i *Issue) store.ID { return i.ParentID }),
		WithTrash(store.Select[Issue]()).Where("id = owner.id AND deleted_at IS NOT NULL"))
	return store.Map(parents, store.First[*Issue]), err
}

// cascade edits a root and descendants of it, and returns them: the root, then the others by number.
func cascade(ctx context.Context, tx *store.Tx, kind change.Kind, root *Issue, locked []store.ID, where store.Query, edit func(*editor, *draft)) ([]*Issue, error) {
	issues, err := store.All[Issue](ctx, tx, WithTrash(store.Select[Issue]()).Where("?", where))
	if err != nil {
		return nil, err
	}
	e, err := newEditor(ctx, tx)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(issues, rootFirst(root.ID))
	err = e.saveTree(ctx, kind, issues, func(drafts []*draft) {
		for _, d := range drafts {
			edit(e, d)
		}
	})
	if err != nil {
		return nil, err
	}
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
