// Package native adapts this server's own projects. It writes through the same operations as GraphQL.
package native

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/user"
)

// KeyPlaceholder stands for an issue's key in the template of its address.
const KeyPlaceholder = "{key}"

// Driver is this server as a tracker.
type Driver struct {
	db       *store.DB
	users    *user.Registry
	issueURL string
}

// New returns the driver. Without a template for the address of an issue, items have no link.
func New(db *store.DB, issueURL string) *Driver {
	return &Driver{db: db, users: user.NewRegistry(db), issueURL: issueURL}
}

// Open finds the project. The connector acts there as a user of its own, since an operator may hold no grant on its space.
func (d *Driver) Open(ctx context.Context, account tracker.Account, named tracker.Project) (tracker.Tracker, error) {
	p, err := store.Read(ctx, d.db, access.System(account.Tenant), func(tx *store.Tx) (*project.Project, error) {
		return project.Projects.Lookup(ctx, tx, cmp.Or(named.ID, named.Name))
	})
	if err != nil {
		return nil, translate(err)
	}
	if p == nil {
		return nil, tracker.Fail(fault.TrackerRefused, "There is no project %s.", named.Name)
	}
	actor := &access.Actor{
		Tenant: account.Tenant, Subject: "docket:connector", Name: "Tracker connector",
		Spaces: access.Grants{p.SpaceID.String(): access.Member},
	}
	if err := d.users.SignIn(ctx, actor); err != nil {
		return nil, translate(err)
	}
	return &bound{db: d.db, actor: actor, id: p.ID, spaceID: p.SpaceID, key: p.Key}, nil
}

// Link fills in the template.
func (d *Driver) Link(_ tracker.Site, _ string, _ int, name string) string {
	return strings.ReplaceAll(d.issueURL, KeyPlaceholder, name)
}

// Webhook accepts nothing: the follower reads the change log.
func (*Driver) Webhook(string, http.Header, []byte) (tracker.Notice, bool) {
	return tracker.Notice{}, false
}

// bound is one project. Its actor could reach the rest of the space, so every call checks an issue's project.
type bound struct {
	db          *store.DB
	actor       *access.Actor
	id, spaceID store.ID
	key         string
}

func (b *bound) Project() tracker.Project { return tracker.Project{Name: b.key, ID: b.id.String()} }

func (b *bound) Normalize(fields tracker.Fields) tracker.Fields { return maps.Clone(fields) }

// translate gives a refusal the code that any tracker's would have.
func translate(err error) error {
	refusal, ok := errors.AsType[*fault.Error](err)
	switch {
	case !ok:
		return err
	case refusal.Code == fault.Unavailable:
		return tracker.Fail(fault.TrackerUnavailable, "%s", refusal.Message)
	default:
		return tracker.Fail(fault.TrackerRefused, "%s", refusal.Message)
	}
}

func read[T any](ctx context.Context, b *bound, fn func(*store.Tx) (T, error)) (T, error) {
	result, err := store.Read(ctx, b.db, b.actor, fn)
	return result, translate(err)
}

func write[T any](ctx context.Context, b *bound, fn func(*store.Tx) (T, error)) (T, error) {
	result, err := store.Write(ctx, b.db, b.actor, fn)
	return result, translate(err)
}
