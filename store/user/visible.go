package user

import (
	"cmp"
	"context"

	"github.com/docket/docket/store"
)

// seesEveryone reports whether the actor has any grant. A token with none, such as an issuer gives
// to anyone who signs up, shows only its own user.
func seesEveryone(tx *store.Tx) bool { return len(tx.Actor.Spaces)+len(tx.Actor.Workspaces) > 0 }

// Visible reports whether the actor may see a person.
func Visible(tx *store.Tx, id store.ID) bool { return seesEveryone(tx) || id == tx.UserID() }

// Lookup returns the person with an id or a subject, or nil where there is none that the actor may see.
func Lookup(ctx context.Context, tx *store.Tx, ref string) (*User, error) {
	visible := store.Filter(Candidates(tx, ref), func(id store.ID) bool { return Visible(tx, id) })
	users, err := Load(ctx, tx, visible)
	return cmp.Or(users...), err
}
