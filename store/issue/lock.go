package issue

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/project"
)

// locking says which issues an operation is about.
type locking struct {
	ids []store.ID
	// alsoProjects are locked with the issues' own.
	alsoProjects []store.ID
	trash        bool
}

// queue queues the locks of the issues' projects and then a read of the issues. The function that it returns
// sends them, with whatever was queued since, and returns each issue or nil.
func (l locking) queue(tx *store.Tx) func(context.Context) ([]*Issue, error) {
	var (
		locked []store.ID
		found  []*Issue
	)
	tx.QueueProjectLocks(store.SQL(`SELECT project_id FROM stored_issue WHERE id = ANY(?0)
		UNION ALL SELECT unnest(?1::uuid[])`, l.ids, l.alsoProjects), &locked)
	q := store.Select[Issue]().ColumnExpr("?TableColumns").ColumnExpr("?", blocksNothing).Where("id = ANY(?)", store.Bind(l.ids))
	if l.trash {
		WithTrash(q)
	}
	store.QueueAll(tx, &found, q)

	return func(ctx context.Context) ([]*Issue, error) {
		if err := tx.Flush(ctx); err != nil {
			return nil, err
		}
		byID := make(map[store.ID]*Issue, len(found))
		for _, i := range found {
			if byID[i.ID] = i; !slices.Contains(locked, i.ProjectID) {
				return nil, store.ErrRetry // It was transferred during the wait.
			}
		}
		return store.Map(l.ids, func(id store.ID) *Issue { return byID[id] }), nil
	}
}

// Ref is an input field that names an issue by its id or key.
type Ref struct{ Field, Value string }

// Lock takes the locks of the issues' projects and returns the issues as they then are. It refuses
// an issue that is unknown or deleted, an actor below MEMBER and an archived project.
func Lock(ctx context.Context, tx *store.Tx, refs ...Ref) ([]*Issue, error) {
	return locking{}.lock(ctx, tx, refs...)
}

// LockOne is Lock for one issue.
func LockOne(ctx context.Context, tx *store.Tx, field, ref string) (*Issue, error) {
	issues, err := Lock(ctx, tx, Ref{field, ref})
	return store.First(issues), err
}

func (l locking) lock(ctx context.Context, tx *store.Tx, refs ...Ref) (issues []*Issue, err error) {
	if l.ids, err = IDs(ctx, tx, store.Map(refs, func(r Ref) string { return r.Value })...); err != nil {
		return nil, err
	}
	if issues, err = l.queue(tx)(ctx); err != nil {
		return nil, err
	}
	for n, i := range issues {
		if err := writable(ctx, tx, i, refs[n]); err != nil {
			return nil, err
		}
	}
	return issues, nil
}

func writable(ctx context.Context, tx *store.Tx, i *Issue, ref Ref) error {
	if i == nil {
		return store.NotFound(ref.Field, "issue", ref.Value)
	}
	projects, err := project.Projects.Read(ctx, tx)
	if err != nil {
		return err
	}
	return projects.Get(i.ProjectID).Writable(tx, access.Member)
}

// LockOwned is LockOne for the issue of a comment or attachment that the input field id names. It returns both,
// and refuses anyone below ADMIN but the one who added it. owners answers the ids of its issue and of that person.
func LockOwned[T any](ctx context.Context, tx *store.Tx, noun, ref string, owners func(*T) (issue, person store.ID)) (*T, *Issue, error) {
	find := func() (*T, error) {
		found, err := store.Get[T](ctx, tx, store.ParseID(ref))
		if err == nil && found == nil {
			err = store.NotFound("id", noun, ref)
		}
		return found, err
	}
	owned, err := find()
	if err != nil {
		return nil, nil, err
	}
	issueID, person := owners(owned)
	i, err := LockOne(ctx, tx, "id", issueID.String())
	if err != nil {
		return nil, nil, err
	}
	if person != tx.UserID() && tx.Role(i.SpaceID) != access.Admin {
		return nil, nil, fault.New(fault.Forbidden, "Only the person who added this %s, or an admin, can change it.", noun)
	}
	owned, err = find() // It may have changed during the wait.
	return owned, i, err
}
