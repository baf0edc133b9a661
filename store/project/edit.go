package project

import (
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/change"
)

// Edit begins a change to the configuration of the project that an input field names, its boards and
// sprints included. It takes the project's lock, records PROJECT_CHANGED, and returns a copy.
func Edit(ctx context.Context, tx *store.Tx, field, ref string, need access.Role) (*Project, error) {
	return EditAs(ctx, tx, field, ref, need, change.MayMoveCards)
}

// EditAs is Edit for a change that may leave the cards alone.
func EditAs(ctx context.Context, tx *store.Tx, field, ref string, need access.Role, kindOf change.KindOf[Project]) (*Project, error) {
	p, err := lock(ctx, tx, field, ref, need)
	if err != nil {
		return nil, err
	}
	change.RecordProjects(tx, kindOf(p), p.ID)
	return p, p.Writable(tx, need)
}

// EditPart is EditAs for the board or sprint that the input field id names. It returns a copy of that and of its project.
func EditPart[T any](ctx context.Context, tx *store.Tx, kind *store.Cached[T], id string, need access.Role, kindOf change.KindOf[T]) (part *T, p *Project, err error) {
	part, err = kind.Edit(ctx, tx, "id", id, func(found *T) (err error) {
		if p, err = lock(ctx, tx, "id", kind.Owner(found).String(), need); err != nil {
			return err
		}
		return p.Writable(tx, need)
	})
	if err == nil {
		change.RecordProjects(tx, kindOf(part), p.ID)
	}
	return part, p, err
}

// lock waits for a project's lock, even an archived one's, and returns a copy. The caller records the change.
func lock(ctx context.Context, tx *store.Tx, field, ref string, need access.Role) (*Project, error) {
	return Projects.Edit(ctx, tx, field, ref, func(p *Project) error {
		if err := tx.Require(p.SpaceID, need); err != nil {
			return err
		}
		return tx.LockProjects(ctx, p.ID)
	})
}
