package ledger

import (
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// edit finds a workspace for its ADMIN, and returns it as it is under its lock.
func edit(ctx context.Context, tx *store.Tx, ref string) (*Workspace, error) {
	w, err := Find(ctx, tx, "workspaceId", ref, access.Admin)
	if err != nil {
		return nil, err
	}
	tx.Reconfigure(store.ID{})
	lock(tx, w.ID)
	Register(tx, w)
	tx.Queue(store.Bun.NewUpdate().Table("workspace").Set("in_use = true").Where("id = ?", w.ID))
	return reread(ctx, tx, w.ID)
}

// Bind gives a workspace a binding that the caller has checked, or with the zero Binding takes it away.
// The follower starts over unless the project stays the same. It needs ADMIN.
func Bind(ctx context.Context, tx *store.Tx, ref string, to Binding) (*Workspace, error) {
	w, err := edit(ctx, tx, ref)
	if err != nil {
		return nil, err
	}
	tx.Queue(store.Bun.NewUpdate().Table("workspace").
		Set("tracker = ?, project = ?, project_id = ?, labels = ?", string(to.Tracker), to.Project, to.ProjectID, store.Bind(to.Labels)).
		Where("id = ?", w.ID))
	if to.Tracker != w.Tracker || to.ProjectID != w.ProjectID {
		tx.Queue(store.Bun.NewDelete().Table("tracker_follower").Where("workspace_id = ?", w.ID))
	}
	if to.Tracker != "" {
		tx.Queue(store.SQL(`INSERT INTO tracker_follower (workspace_id) VALUES (?)
			ON CONFLICT (workspace_id, tenant) DO UPDATE SET due_at = now()`, w.ID))
	}
	return reread(ctx, tx, w.ID)
}

// UnbindInput names a workspace.
type UnbindInput struct{ WorkspaceID string }

// Unbind takes a workspace's binding away, and keeps what it filed. It needs ADMIN.
func Unbind(ctx context.Context, tx *store.Tx, in UnbindInput) (*Workspace, error) {
	return Bind(ctx, tx, in.WorkspaceID, Binding{})
}

// SwitchInput turns a workspace's connector on or off.
type SwitchInput struct {
	WorkspaceID string
	Enabled     bool
}

// Switch turns the connector on or off. A read under way loses its lease, and so saves nothing more. It needs ADMIN.
func Switch(ctx context.Context, tx *store.Tx, in SwitchInput) (*Workspace, error) {
	w, err := edit(ctx, tx, in.WorkspaceID)
	if err != nil || w.Enabled == in.Enabled {
		return w, err
	}
	tx.Queue(store.Bun.NewUpdate().Table("workspace").Set("enabled = ?", store.Bind(in.Enabled)).Where("id = ?", w.ID))
	tx.Queue(interrupt().Where("workspace_id = ?", w.ID))
	return reread(ctx, tx, w.ID)
}
