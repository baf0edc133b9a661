package issue

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
)

// farEnd is an issue that is linked to one of some others.
type farEnd struct {
	ID, ProjectID store.ID
	Deleted       bool
}

// farEnds returns the issues outside an array of ids that are linked to one inside it, the trash included.
func farEnds(ctx context.Context, tx *store.Tx, ids store.Query) ([]*farEnd, error) {
	return store.All[farEnd](ctx, tx, store.SQL(`WITH near AS MATERIALIZED (SELECT unnest(?::uuid[]) AS id)
		SELECT i.* FROM (
			SELECT l.id FROM near, LATERAL (SELECT target_id FROM stored_link WHERE source_id = near.id
				UNION ALL SELECT source_id FROM stored_link WHERE target_id = near.id OFFSET 0) AS l (id)
			EXCEPT TABLE near) AS far,
		LATERAL (SELECT id, project_id, deleted_at IS NOT NULL AS deleted FROM stored_issue WHERE id = far.id OFFSET 0) AS i
		ORDER BY i.id`, ids))
}

// lockLinked locks an issue, and with it the projects of all that is linked to it or its descendants. It returns every project locked.
func (l locking) lockLinked(ctx context.Context, tx *store.Tx, ref Ref) (*Issue, []store.ID, error) {
	ids, err := IDs(ctx, tx, ref.Value)
	if err != nil {
		return nil, nil, err
	}
	ends, err := farEnds(ctx, tx, descendants(ids[0]))
	if err != nil {
		return nil, nil, err
	}
	l.alsoProjects = store.Unique(store.Map(ends, func(end *farEnd) store.ID { return end.ProjectID }))
	issues, err := l.lock(ctx, tx, ref)
	if err != nil {
		return nil, nil, err
	}
	return issues[0], append(l.alsoProjects, issues[0].ProjectID), nil
}

// tellLinked records a change for each issue that loses or regains a link as these go to the trash or come back.
func tellLinked(ctx context.Context, tx *store.Tx, issues []*Issue, locked []store.ID) error {
	ends, err := farEnds(ctx, tx, store.Bind(store.Map(issues, IDOf)))
	if err != nil {
		return err
	}
	if slices.ContainsFunc(ends, func(end *farEnd) bool { return !slices.Contains(locked, end.ProjectID) }) {
		return store.ErrRetry // It was linked or transferred during the wait.
	}
	return store.InBatches(ctx, tx, store.Filter(ends, func(end *farEnd) bool { return !end.Deleted }), func(ends []*farEnd) {
		change.Record(tx, store.Map(ends, func(end *farEnd) change.Change {
			return change.Change{Kind: change.IssueUpdated, ProjectID: end.ProjectID, IssueID: end.ID}
		})...)
	})
}
