// Package ledger keeps what the tracker connector knows: workspaces and their bindings, what their runs filed,
// and what the follower has seen. It never calls a tracker.
package ledger

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

// Kind is a kind of tracker.
type Kind string

// The values of the GraphQL enum TrackerKind.
const (
	Docket Kind = "DOCKET"
	Plane  Kind = "PLANE"
	GitHub Kind = "GITHUB"
	Gitea  Kind = "GITEA"
)

// Slug is the kind as addresses and integration keys spell it.
func (k Kind) Slug() string { return strings.ToLower(string(k)) }

// Binding names the project that a workspace files into.
type Binding struct {
	Tracker Kind
	Project string
	// ProjectID is the tracker's lasting name for the project.
	ProjectID string
	Labels    []string
}

// Workspace is where automation runs. It exists once a token can name it, with or without a row.
// Requests share workspaces, so none is ever changed.
type Workspace struct {
	ID      store.ID
	Key     string
	Enabled bool
	Binding
	// BaseURL and WorkspaceSlug are the part of the bound tracker's credentials that links need.
	BaseURL, WorkspaceSlug string
}

// Bound reports whether the workspace has a binding.
func (w *Workspace) Bound() bool { return w.Tracker != "" }

// Holds reports whether the item lies in the bound project.
func (w *Workspace) Holds(item *Item) bool {
	return item.Tracker == w.Tracker && item.ProjectID == w.ProjectID
}

// Role returns the actor's role on the workspace.
func (w *Workspace) Role(actor *access.Actor) access.Role { return actor.Workspaces.On(w.Key) }

// Require refuses with FORBIDDEN unless the actor's role on the workspace includes need.
func (w *Workspace) Require(actor *access.Actor, need access.Role) error {
	return actor.Workspaces.Require(w.Key, need, "this workspace")
}

// idVersion is the UUID version of workspaces' ids, and of nothing else here. A key may look like a UUID too.
const idVersion = 0x80

func unused(tenant, key string) *Workspace {
	id := store.ID{}.Derive("workspace\x00" + tenant + "\x00" + key)
	id[6] = id[6]&0x0f | idVersion
	return &Workspace{ID: id, Key: key, Enabled: true}
}

// IsWorkspaceID reports whether an id has the form of a workspace's.
func IsWorkspaceID(id store.ID) bool { return id[6]&0xf0 == idVersion }

func selectWorkspaces(where store.Query) store.Query {
	return store.SQL(`SELECT w.id, w.key, w.enabled, w.tracker, w.project, w.project_id, w.labels,
			coalesce(c.base_url, '') AS base_url, coalesce(c.workspace_slug, '') AS workspace_slug
		FROM workspace w LEFT JOIN tracker_credential c USING (tenant, tracker) WHERE ?`, where)
}

// inUse returns the tenant's workspaces that hold data. Servers keep them in memory with the rest of the configuration.
func inUse(ctx context.Context, tx *store.Tx) (map[store.ID]*Workspace, error) {
	type byID = map[store.ID]*Workspace
	all, err := store.Remember(ctx, tx, "workspaces", func(*byID) (*byID, error) {
		rows, err := store.All[Workspace](ctx, tx, selectWorkspaces(store.SQL("w.in_use")))
		all := make(byID, len(rows))
		for _, w := range rows {
			all[w.ID] = w
		}
		return &all, err
	})
	return store.Deref(all), err
}

// Workspaces returns, by key, the workspaces that the actor's grants name and, under a grant on all, those that hold data.
func Workspaces(ctx context.Context, tx *store.Tx) ([]*Workspace, error) {
	used, err := inUse(ctx, tx)
	all := map[store.ID]*Workspace{}
	for key := range tx.Actor.Workspaces {
		if key != access.Every {
			w := unused(tx.Actor.Tenant, key)
			all[w.ID] = w
		}
	}
	for id, w := range used {
		if w.Role(tx.Actor) != access.None {
			all[id] = w
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b *Workspace) int { return strings.Compare(a.Key, b.Key) }), err
}

// ByID returns the workspace with an id, or nil where there is none or the actor has no grant for it.
func ByID(ctx context.Context, tx *store.Tx, id store.ID) (*Workspace, error) {
	if !IsWorkspaceID(id) {
		return nil, nil
	}
	used, err := inUse(ctx, tx)
	if err != nil {
		return nil, err
	}
	if w := used[id]; w != nil && w.Role(tx.Actor) != access.None {
		return w, nil
	}
	for key := range tx.Actor.Workspaces {
		if w := unused(tx.Actor.Tenant, key); w.ID == id && key != access.Every {
			return w, nil
		}
	}
	if tx.Actor.Workspaces[access.Every] == access.None {
		return nil, nil
	}
	return store.One[Workspace](ctx, tx, selectWorkspaces(store.SQL("w.id = ?", id)))
}

var validKey = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// Find returns the workspace that a client names by id or key. It refuses with FORBIDDEN unless the actor's role
// includes need, whether or not the workspace exists, and with NOT_FOUND for an unknown id under a grant on all.
func Find(ctx context.Context, tx *store.Tx, field, ref string, need access.Role) (*Workspace, error) {
	if ref = strings.TrimSpace(ref); !validKey.MatchString(ref) {
		return nil, fault.Invalid(field, "A workspace's key has 1 to 64 of a-z, 0-9, '-' and '_'.")
	}
	w := unused(tx.Actor.Tenant, strings.ToLower(ref))
	id := store.ParseID(ref)
	if !IsWorkspaceID(id) || tx.Actor.Workspaces[w.Key] != access.None {
		if err := w.Require(tx.Actor, need); err != nil {
			return nil, err
		}
		used, err := inUse(ctx, tx)
		return cmp.Or(used[w.ID], w), err
	}
	found, err := ByID(ctx, tx, id)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, cmp.Or(w.Require(tx.Actor, need), store.NotFound(field, "workspace", ref))
	}
	return found, found.Require(tx.Actor, need)
}

// Register lets ByID find the workspace under a grant on all, though it holds no data.
func Register(tx *store.Tx, w *Workspace) {
	tx.Queue(store.SQL("INSERT INTO workspace (id, key) VALUES (?, ?) ON CONFLICT DO NOTHING", w.ID, w.Key))
}

// lock queues the lock that orders a workspace's binding, snapshots, writes and events.
func lock(tx *store.Tx, workspaceID store.ID) { tx.QueueLock("workspace " + workspaceID.String()) }

// Lock waits for a workspace's lock, and returns the workspace as it is then.
func Lock(ctx context.Context, tx *store.Tx, id store.ID) (*Workspace, error) {
	lock(tx, id)
	return reread(ctx, tx, id)
}

func reread(ctx context.Context, tx *store.Tx, id store.ID) (*Workspace, error) {
	return store.One[Workspace](ctx, tx, selectWorkspaces(store.SQL("w.id = ?", id)))
}
