package user

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
)

// lock waits for a person's row, and returns store.ErrRetry unless it is still as it was read.
//
// A trigger gives a new name to the sort keys of the custom field values that name the person, so a rename first
// locks the projects that hold those values. Writers of such values lock in the same order: project, then person.
func lock(ctx context.Context, tx *store.Tx, read *User, renaming bool) error {
	var locked, holding []store.ID
	holders := store.SQL("SELECT DISTINCT project_id FROM custom_field_choice WHERE choice_id = ?", read.ID)
	if renaming {
		tx.QueueProjectLocks(holders, &locked)
	}
	var now []*User
	store.QueueAll(tx, &now, store.Select[User]().Where("id = ?", read.ID).For("NO KEY UPDATE"))
	if renaming {
		store.QueueValues(tx, &holding, holders)
	}
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	if len(now) == 0 || !now[0].sameAs(read) || slices.ContainsFunc(holding, func(id store.ID) bool { return !slices.Contains(locked, id) }) {
		return store.ErrRetry
	}
	return nil
}
