package ledger

import (
	"context"
	"time"

	"github.com/docket/docket/store"
)

// Snapshot is an item of the bound project as it was last seen, whoever made it. The connector defines its content.
type Snapshot struct {
	ItemID  string
	Mark    store.ID
	Name    string
	Content []byte
}

// Snapshots returns the snapshots that the workspace has of some items.
func Snapshots(ctx context.Context, tx *store.Tx, workspaceID store.ID, itemIDs []string) ([]*Snapshot, error) {
	return store.All[Snapshot](ctx, tx, each(store.SQL("?::text[]", itemIDs),
		store.Bun.NewSelect().Table("tracker_snapshot").ColumnExpr("item_id, mark, name, content").
			Where("workspace_id = ? AND item_id = wanted", workspaceID)))
}

// SaveSnapshot keeps a snapshot. The caller holds the workspace's lock, and has made sure of its binding.
func SaveSnapshot(tx *store.Tx, workspaceID store.ID, s Snapshot) {
	tx.Queue(store.SQL(`INSERT INTO tracker_snapshot (workspace_id, item_id, mark, name, content) VALUES (?0, ?1, ?2, ?3, ?4)
		ON CONFLICT (workspace_id, item_id, tenant) DO UPDATE SET mark = ?2, name = ?3, content = ?4`,
		workspaceID, s.ItemID, s.Mark, s.Name, s.Content))
}

// DropSnapshot forgets an item that has left the project.
func DropSnapshot(tx *store.Tx, workspaceID store.ID, itemID string) {
	tx.Queue(store.Bun.NewDelete().Table("tracker_snapshot").Where("workspace_id = ? AND item_id = ?", workspaceID, itemID))
}

// Expected returns the id and mark of every item that should be in the bound project: those seen, and those filed.
func Expected(ctx context.Context, tx *store.Tx, w *Workspace) ([]*Snapshot, error) {
	return store.All[Snapshot](ctx, tx, store.SQL(`SELECT DISTINCT ON (item_id) item_id, mark FROM (
			SELECT item_id, mark FROM tracker_snapshot WHERE workspace_id = ?0
			UNION ALL SELECT item_id, id FROM tracker_item WHERE workspace_id = ?0 AND tracker = ?1 AND project_id = ?2 AND NOT deleted
		) AS items ORDER BY item_id, mark`, w.ID, string(w.Tracker), w.ProjectID))
}

// Sighting says where to look for a mark in the tracker.
type Sighting struct {
	// ItemID is the item on which the follower saw the mark, or empty.
	ItemID string
	// CursorAt is how far the follower has read, or nil before its first sweep.
	CursorAt *time.Time
}

// Sight returns what the workspace's follower knows of a mark.
func Sight(ctx context.Context, tx *store.Tx, w *Workspace, mark store.ID) (Sighting, error) {
	sighting, err := store.One[Sighting](ctx, tx, store.SQL(`SELECT cursor_at,
			coalesce((SELECT item_id FROM (SELECT * FROM tracker_snapshot WHERE mark = ?1 OFFSET 0) AS marked
				WHERE workspace_id = ?0 LIMIT 1), '') AS item_id
		FROM tracker_follower WHERE workspace_id = ?0`, w.ID, mark))
	return store.Deref(sighting), err
}
