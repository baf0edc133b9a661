// Package user holds a tenant's people.
package user

import (
	"context"
	"sync"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
)

// User is a person. Their id follows from the tenant and the subject.
type User struct {
	bun.BaseModel `bun:"table:person,alias:person"`

	ID        store.ID `bun:",pk"`
	Subject   string
	Name      string
	Email     *string
	AvatarURL *string
	// NameKey is what people are sorted by.
	NameKey string
	// SignedIn is set by the first token. Servers remember whom they have saved, so such a person is never deleted.
	SignedIn bool
}

// Load returns the user for each id, or nil. It reads only those that the server has not seen since anyone last changed.
func Load(ctx context.Context, tx *store.Tx, ids []store.ID) ([]*User, error) {
	users := make([]*User, len(ids))
	known, err := knownUsers(ctx, tx)
	if err != nil {
		return nil, err
	}
	var missing []store.ID
	for i, id := range ids {
		if found, ok := known.Load(id); ok {
			users[i], _ = found.(*User)
		} else if !id.IsZero() {
			missing = append(missing, id)
		}
	}
	if missing == nil {
		return users, nil
	}

	read, err := store.All[User](ctx, tx, store.Select[User]().Where("id = ANY(?)", store.Bind(store.Unique(missing))))
	if err != nil {
		return nil, err
	}
	// The statement may have begun the transaction, at a later version. A writer's rows may never commit.
	if known, err = knownUsers(ctx, tx); err != nil || !tx.ReadOnly() {
		known = new(sync.Map)
	}
	for _, u := range read {
		known.Store(u.ID, u)
	}
	for i, id := range ids {
		if found, ok := known.Load(id); ok {
			users[i], _ = found.(*User)
		}
	}
	return users, err
}

func knownUsers(ctx context.Context, tx *store.Tx) (*sync.Map, error) {
	return store.Remember(ctx, tx, "users", func(*sync.Map) (*sync.Map, error) { return new(sync.Map), nil })
}

// Me stands for the caller wherever a user is named.
const Me = "@me"

// Candidates returns the ids that clients' references can mean. A subject may itself look like an id.
func Candidates(tx *store.Tx, refs ...string) []store.ID {
	var ids []store.ID
	for _, ref := range refs {
		if ref == Me {
			ids = append(ids, tx.UserID())
			continue
		}
		ids = append(ids, store.ParseID(ref), store.UserID(tx.Actor.Tenant, ref))
	}
	return store.Filter(ids, func(id store.ID) bool { return !id.IsZero() })
}

// Directory holds the users that an operation's input names.
type Directory struct {
	tx   *store.Tx
	byID map[store.ID]*User
}

// ReadDirectory loads the users that references by id or subject mean, in at most one statement.
func ReadDirectory(ctx context.Context, tx *store.Tx, refs []string) (Directory, error) {
	dir := Directory{tx, map[store.ID]*User{}}
	users, err := Load(ctx, tx, Candidates(tx, refs...))
	for _, u := range users {
		if u != nil {
			dir.byID[u.ID] = u
		}
	}
	return dir, err
}

// Get returns the user with an id, or nil.
func (d Directory) Get(id store.ID) *User { return d.byID[id] }

// Find returns the user that an input field names, or refuses with NOT_FOUND.
func (d Directory) Find(field, ref string) (*User, error) {
	for _, id := range Candidates(d.tx, ref) {
		if u := d.byID[id]; u != nil {
			return u, nil
		}
	}
	return nil, store.NotFound(field, "user", ref)
}

var byName = store.Order[*User]{
	Name:     "user",
	Segments: []store.Segment{store.By[string]("name_key", "id").OfText()},
	Position: func(u *User) store.Position { return store.Position{Key: u.NameKey, Tie: u.ID} },
}

// List returns the people that the actor may see, by name; with a search, those whose name or email holds it, or whose subject it is.
func List(tx *store.Tx, search *string, args store.PageArgs) (store.Listing[*User], error) {
	var check store.Check
	if check.OptionalText("search", search, store.MaxName); check.Err != nil {
		return store.Listing[*User]{}, check.Err
	}
	return store.ListRelated(tx, make([]store.ID, 1), byName, args, func() *bun.SelectQuery {
		q := store.Select[User]()
		if !seesEveryone(tx) {
			q.Where("id = ?", tx.UserID())
		}
		if search != nil {
			q.Where("folded LIKE ? OR subject = ?", store.Containing(*search), *search)
		}
		return q
	})
}
