package ledger

import (
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// edit finds a workspace for its ADMIN, and answers it as it is under its lock.
func edit(ctx context.Context, tx *store.Tx, ref string) (*Workspace, error) {
	w, err := Find(ctx, tx, "workspaceId", ref, access.Admin)
	if err != nil {
		return nil, err
	}
	tx.Reconfigure(store.ID{})
	lock(tx, w.ID)
	Register(tx, w)
	tx.Queue(store.SQL("UPDATE workspace SET in_use = true WHERE id = ?", w.ID))
	return reread(ctx, tx, w.ID)
}

// Bind gives a workspace a binding that the caller has checked, or with the zero Binding takes it away.
// The follower starts over unless the project stays the same. It needs ADMIN.
func Bind(ctx context.Context, tx *store.Tx, ref string, to Binding) (*Workspace, error) {
	w, err := edit(ctx, tx, ref)
	if err != nil {
		return nil, err
	}
	tx.Queue(store.SQL("UPDATE workspace SET tracker = ?, project = ?, project_id = ?, labels = ? WHERE id = ?",
		string(to.Tracker), to.Project, to.ProjectID, to.Labels, w.ID))
	if to.Tracker != w.Tracker || to.ProjectID != w.ProjectID {
		tx.Queue(store.SQL("DELETE FROM tracker_follower WHERE workspace_id = ?", w.ID))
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
	tx.Queue(store.SQL("UPDATE workspace SET enabled = ? WHERE id = ?", in.Enabled, w.ID))
	tx.Queue(store.SQL("UPDATE tracker_follower SET lease = NULL, held_until = now(), due_at = now() WHERE workspace_id = ?", w.ID))
	return reread(ctx, tx, w.ID)
}
