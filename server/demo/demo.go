// Package demo fills an empty database with a small team's work, through the operations that the API calls.
package demo

import (
	"context"
	"errors"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// The demo's tenant and its one space.
const (
	Tenant = "demo"
	Space  = "00000000-0000-4000-8000-000000000001"
)

// ErrNotEmpty keeps the demo, and the admin's token that comes with it, out of a database that is in real use.
var ErrNotEmpty = errors.New("the demo needs an empty database, and this one holds other data: " +
	"serve without --demo, or name another DOCKET_DATA_DIR or DOCKET_DATABASE_URL")

// User is whom the demo signs in as: an admin of the whole tenant.
func User() *access.Actor { return person("demo") }

var people = map[string]string{
	"demo": "Demo User", "designer": "Demo Designer", "frontend": "Demo Frontend", "backend": "Demo Backend", "tester": "Demo Tester",
}

func person(subject string) *access.Actor {
	actor := access.System(Tenant)
	actor.Subject, actor.Name, actor.Email = subject, people[subject], subject+"@example.com"
	return actor
}

// Fill writes the demo in one transaction. A database that has had it is left as its users have made it since,
// and is refused once it holds any other tenant.
func Fill(ctx context.Context, db *store.DB) error {
	// A space gets a version with its first write, and keeps it whatever is deleted later.
	filled := store.SQL("SELECT EXISTS (SELECT FROM cache_version WHERE tenant = ? AND space_id = ?)", Tenant, store.ParseID(Space))

	refused, err := store.AcrossTenants(ctx, db, func(tx *store.Tx) (bool, error) {
		return store.Value[bool](ctx, tx, store.SQL(`SELECT EXISTS (SELECT FROM cache_version WHERE tenant <> ?) OR NOT (?) AND (
			EXISTS (SELECT FROM workspace) OR EXISTS (SELECT FROM cache_version WHERE space_id <> '00000000-0000-0000-0000-000000000000'))`,
			Tenant, filled))
	})
	if err != nil {
		return err
	}
	if refused {
		return ErrNotEmpty
	}

	_, err = store.Write(ctx, db, User(), func(tx *store.Tx) (*filler, error) {
		tx.QueueLock("demo")
		if done, err := store.Value[bool](ctx, tx, filled); done || err != nil {
			return nil, err
		}
		f := &filler{ctx: ctx, tx: tx, ids: map[string]string{}}
		f.addCatalogs()
		f.addBoards()
		f.addSprints()
		f.addIssues()
		f.addHistory()
		f.addViews()
		return f, f.err
	})
	return err
}

// filler runs operations until one fails, and knows the ids of what they made by name.
type filler struct {
	ctx context.Context
	tx  *store.Tx
	ids map[string]string
	err error
}

// do runs an operation, and hands what it returns to those who want it.
func do[In, Out any](f *filler, operation func(context.Context, *store.Tx, In) (Out, error), in In, then ...func(Out)) {
	if f.err != nil {
		return
	}
	var out Out
	if out, f.err = operation(f.ctx, f.tx, in); f.err == nil {
		for _, use := range then {
			use(out)
		}
	}
}

// as makes a person the actor of the operations that follow.
func (f *filler) as(subject string) *filler {
	f.tx.Actor = person(subject)
	return f
}

func (f *filler) id(name string) *string { return optional(f.ids[name]) }

func (f *filler) idsOf(names ...string) []string {
	return store.Map(names, func(name string) string { return f.ids[name] })
}

// day counts from the day on which the demo is filled, so that it starts out current.
func (f *filler) day(offset int) *store.Date {
	return new(store.DateOf(f.tx.Now().AddDate(0, 0, offset)))
}

func optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
