package admin

import (
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/sprint"
	"github.com/docket/docket/store/view"
)

// EndSprintInput names a sprint, and the one that takes its issues. With none, they go to the backlog.
type EndSprintInput struct {
	ID             string
	MoveToSprintID *string
}

// CompleteSprint ends an active sprint and moves its unfinished issues on. It needs MEMBER.
func CompleteSprint(ctx context.Context, tx *store.Tx, in EndSprintInput) (*sprint.Sprint, error) {
	s, next, err := lockSprints(ctx, tx, in)
	if err != nil {
		return nil, err
	}
	if s.State != sprint.Active {
		return nil, fault.Invalid("id", "Only an active sprint can be completed, and %q is %s.", s.Name, s.State)
	}
	statuses, err := catalog.Statuses.Of(ctx, tx, s.SpaceID)
	if err != nil {
		return nil, err
	}
	finished := store.Filter(statuses, func(status *catalog.Status) bool { return status.Category.Finished() })
	s.State, s.CompletedAt = sprint.Completed, new(tx.Now())
	sprint.Save(tx, s)
	return s, issue.LeaveSprint(ctx, tx, s, next, store.Map(finished, store.IDOf)...)
}

// DeleteSprint removes a sprint and moves all its issues on. It needs MEMBER.
func DeleteSprint(ctx context.Context, tx *store.Tx, in EndSprintInput) (store.ID, error) {
	s, next, err := lockSprints(ctx, tx, in)
	if err != nil {
		return store.ID{}, err
	}
	if next != nil {
		view.Replace(tx, s.ID, next.ID)
	}
	err = issue.LeaveSprint(ctx, tx, s, next)
	remove(tx, s)
	return s.ID, err
}

func lockSprints(ctx context.Context, tx *store.Tx, in EndSprintInput) (s, next *sprint.Sprint, err error) {
	const field = "moveToSprintId"
	if s, err = sprint.Edit(ctx, tx, in.ID); err != nil || in.MoveToSprintID == nil {
		return s, nil, err
	}
	if next, err = sprint.Sprints.FindIn(ctx, tx, s.ProjectID, field, *in.MoveToSprintID); err != nil {
		return nil, nil, err
	}
	if next.ID == s.ID {
		return nil, nil, fault.Invalid(field, "The issues of %q need another sprint to go to.", s.Name)
	}
	return s, next, next.Open(field)
}
