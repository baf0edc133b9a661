// Package connector files items in a workspace's tracker, and follows what people do to them there.
//
// Its operations take an actor and not a transaction, because they call the tracker in between,
// and no transaction may stay open for that.
package connector

import (
	"context"
	"crypto/cipher"
	"net/url"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/ledger"
)

// Config is what a connector is made of.
type Config struct {
	Drivers map[ledger.Kind]tracker.Driver
	// Secrets encrypt credentials with the first, and decrypt them with any.
	Secrets []string
	// PublicURL is where trackers reach this server.
	PublicURL string
	// Poll is how often a follower reads its project.
	Poll time.Duration
}

// Connector is one server's connector. Servers share their work through the ledger alone.
type Connector struct {
	db     *store.DB
	config Config
	keys   []cipher.AEAD

	opened     *lru.Cache[string, opened]
	opening    singleflight.Group
	registered *lru.Cache[store.ID, struct{}]
	// woken spares a follower that this server made due the wait for the next look at the ledger.
	woken chan struct{}
}

// New makes a connector. Nothing is followed until Follow runs.
func New(db *store.DB, config Config) (c *Connector, err error) {
	const remembered = 4096
	c = &Connector{db: db, config: config, woken: make(chan struct{}, 1)}
	if c.keys, err = deriveKeys(config.Secrets); err != nil {
		return nil, err
	}
	if c.opened, err = lru.New[string, opened](remembered); err != nil {
		return nil, err
	}
	c.registered, err = lru.New[store.ID, struct{}](remembered)
	return c, err
}

// Links returns where people open each item, or nil while its workspace is not bound to the project that holds it.
// It sends no request, and finds the workspaces in the server's memory.
func (c *Connector) Links(ctx context.Context, tx *store.Tx, items []*ledger.Item) (links []*string, err error) {
	links = make([]*string, len(items))
	var w *ledger.Workspace
	for i, item := range items {
		if w == nil || w.ID != item.WorkspaceID {
			if w, err = ledger.ByID(ctx, tx, item.WorkspaceID); err != nil {
				return nil, err
			}
		}
		if w == nil || !w.Holds(item) {
			continue
		}
		site := tracker.Site{BaseURL: w.BaseURL, WorkspaceSlug: w.WorkspaceSlug}
		if link := c.config.Drivers[w.Tracker].Link(site, w.Project, item.Number, item.Name); link != "" {
			links[i] = &link
		}
	}
	return links, nil
}

// WebhookURL returns the address for a tracker's webhook settings, or nil for a kind that sends none.
func (c *Connector) WebhookURL(tenant string, kind ledger.Kind) *string {
	if kind == "" || kind == ledger.Docket {
		return nil
	}
	return new(strings.TrimRight(c.config.PublicURL, "/") + "/webhooks/" + kind.Slug() + "/" + url.PathEscape(tenant))
}

// Register makes sure that the id of a workspace leads back to it, where neither the actor's grants nor a binding would tell its key.
func (c *Connector) Register(ctx context.Context, actor *access.Actor, w *ledger.Workspace) {
	if w.Bound() || actor.Workspaces[w.Key] != access.None || c.registered.Contains(w.ID) {
		return
	}
	// The caller holds a connection already, so it must not wait long for a second. The next look-up tries again.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if c.write(ctx, actor, func(tx *store.Tx) error { ledger.Register(tx, w); return nil }) == nil {
		c.registered.Add(w.ID, struct{}{})
	}
}

func (c *Connector) write(ctx context.Context, actor *access.Actor, fn func(*store.Tx) error) error {
	_, err := store.Write(ctx, c.db, actor, func(tx *store.Tx) (struct{}, error) { return struct{}{}, fn(tx) })
	return err
}

func (c *Connector) wake() {
	select {
	case c.woken <- struct{}{}:
	default:
	}
}

// sleep returns the context's cause where it ends before the pause does.
func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pause):
		return nil
	}
}
