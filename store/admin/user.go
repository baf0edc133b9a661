package admin

import (
	"cmp"
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/user"
)

// DeleteUser removes a person who has never signed in and whom no issue names. It needs ADMIN on every space.
func DeleteUser(ctx context.Context, tx *store.Tx, in store.ByRef) (store.ID, error) {
	if err := user.RequireAdmin(tx); err != nil {
		return store.ID{}, err
	}
	if err := lockEveryProject(ctx, tx); err != nil {
		return store.ID{}, err
	}
	people, err := user.ReadDirectory(ctx, tx, []string{in.ID})
	if err != nil {
		return store.ID{}, err
	}
	u, err := people.Find("id", in.ID)
	if err != nil {
		return store.ID{}, err
	}
	if u, err = store.One[user.User](ctx, tx, store.Select[user.User]().Where("id = ?", u.ID).For("UPDATE")); u == nil {
		return store.ID{}, cmp.Or(err, store.NotFound("id", "user", in.ID))
	}
	if u.SignedIn {
		return store.ID{}, fault.New(fault.InUse, "%q has signed in, and is kept for the history. Rename them with upsertUser.", u.Name).At("id")
	}
	err = unused(ctx, tx, "user", u.Name, "Name someone else there first.", issue.Naming(u.ID))
	tx.Reconfigure(store.ID{})
	remove(tx, u)
	return u.ID, err
}

func lockEveryProject(ctx context.Context, tx *store.Tx) error {
	var locked []store.ID
	tx.QueueProjectLocks(store.SQL("SELECT id FROM project"), &locked)
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	projects, err := project.Projects.Read(ctx, tx)
	if err == nil && slices.ContainsFunc(projects.All(), func(p *project.Project) bool { return !slices.Contains(locked, p.ID) }) {
		return store.ErrRetry // It was made during the wait.
	}
	return err
}
