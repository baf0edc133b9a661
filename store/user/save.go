package user

import (
	"cmp"
	"context"

	"github.com/99designs/gqlgen/graphql"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/textkey"
)

// UpsertInput describes a person.
type UpsertInput struct {
	Subject string
	Name    string
	Email   graphql.Omittable[*string]
}

// RequireAdmin refuses an actor who may not change the tenant's people.
func RequireAdmin(tx *store.Tx) error {
	return tx.Actor.Spaces.Require(access.Every, access.Admin, "every space (*)")
}

// Upsert makes a person assignable before their first request, or renames them. It needs ADMIN on every space.
func Upsert(ctx context.Context, tx *store.Tx, in UpsertInput) (*User, error) {
	if err := RequireAdmin(tx); err != nil {
		return nil, err
	}
	var check store.Check
	if check.Text("subject", in.Subject, store.MaxName) == "" {
		check.Fail(fault.Invalid("subject", "The subject must not be empty."))
	}
	if check.Err != nil {
		return nil, check.Err
	}
	return save(ctx, tx, in.Subject, func(u *User) error {
		u.Name = check.Name("name", in.Name)
		check.PatchText("email", &u.Email, in.Email, store.MaxName)
		return check.Err
	})
}

// save lets edit change a person, who is new where the subject is, and writes only a difference.
func save(ctx context.Context, tx *store.Tx, subject string, edit func(*User) error) (*User, error) {
	id := store.UserID(tx.Actor.Tenant, subject)
	old, err := store.Get[User](ctx, tx, id)
	if err != nil {
		return nil, err
	}
	u := *cmp.Or(old, &User{ID: id, Subject: subject, Name: subject})
	if err := edit(&u); err != nil {
		return nil, err
	}
	if old != nil && old.sameAs(&u) {
		return old, nil
	}
	u.NameKey = textkey.Sort(u.Name)
	folded := textkey.Joined(u.Name, store.Deref(u.Email))
	tx.Reconfigure(store.ID{})
	if old == nil {
		added, err := store.Value[bool](ctx, tx,
			store.Bun.NewInsert().Model(&u).Value("folded", "?", folded).On("CONFLICT DO NOTHING").Returning("true"))
		if err == nil && !added {
			err = store.ErrRetry // Another request has just added them.
		}
		return &u, err
	}
	if err := lock(ctx, tx, old, u.NameKey != old.NameKey); err != nil {
		return nil, err
	}
	return &u, tx.Exec(ctx, store.Bun.NewUpdate().Model((*User)(nil)).
		Set("name = ?, name_key = ?, signed_in = ?", u.Name, u.NameKey, store.Bind(u.SignedIn)).
		Set("email = ?, folded = ?, avatar_url = ?", store.Bind(u.Email), folded, store.Bind(u.AvatarURL)).Where("id = ?", id))
}

func (u *User) sameAs(other *User) bool {
	return u.profile() == other.profile() && u.SignedIn == other.SignedIn
}

type profile struct{ name, email, avatarURL string }

func (u *User) profile() profile {
	return profile{u.Name, store.Deref(u.Email), store.Deref(u.AvatarURL)}
}

// SaveActor makes the actor's user, or brings it up to date. What the actor does not say stays as it is.
func SaveActor(ctx context.Context, tx *store.Tx) (*User, error) {
	actor := tx.Actor
	return save(ctx, tx, actor.Subject, func(u *User) error {
		u.Name, u.SignedIn = cmp.Or(actor.Name, u.Name), true
		if actor.Email != "" {
			u.Email = &actor.Email
		}
		if actor.AvatarURL != "" {
			u.AvatarURL = &actor.AvatarURL
		}
		return nil
	})
}

// Registry keeps callers' users current, at no cost while their tokens say what they said last time.
type Registry struct {
	db    *store.DB
	saved *lru.Cache[[2]string, profile]
}

// NewRegistry returns a registry that has seen nobody.
func NewRegistry(db *store.DB) *Registry {
	saved, _ := lru.New[[2]string, profile](65_536) // It fails only for a size below one.
	return &Registry{db, saved}
}

// SignIn saves the actor's user in a transaction of its own.
func (r *Registry) SignIn(ctx context.Context, actor *access.Actor) error {
	key, claimed := [2]string{actor.Tenant, actor.Subject}, profile{actor.Name, actor.Email, actor.AvatarURL}
	if last, ok := r.saved.Get(key); ok && last == claimed {
		return nil
	}
	_, err := store.Write(ctx, r.db, actor, func(tx *store.Tx) (*User, error) { return SaveActor(ctx, tx) })
	if err == nil {
		r.saved.Add(key, claimed)
	}
	return err
}
