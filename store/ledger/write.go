package ledger

import (
	"context"
	"time"

	"github.com/docket/docket/store"
)

// The cap on comments and updates to one item, which stops two automations from feeding each other.
const (
	WriteCap    = 20
	WriteWindow = time.Hour
)

// Write is an update that the follower has yet to see in the tracker.
type Write struct {
	ID      store.ID
	FiledID store.ID
	// SettledAt is when the tracker answered, or else the latest that the write may land.
	SettledAt time.Time
	Echo      []byte
}

// BeginWrite counts an attempt against the item's cap, and returns its id. At the cap it returns the wait instead.
// An update leaves an echo, which is there before the tracker can show the change.
func BeginWrite(ctx context.Context, tx *store.Tx, item *Item, echo []byte) (id store.ID, wait time.Duration, err error) {
	lock(tx, item.WorkspaceID)
	wait, err = store.Value[time.Duration](ctx, tx, store.SQL(`SELECT created_at + ?1 - now() FROM tracker_write
		WHERE filed_id = ?0 AND created_at > now() - ?1 ORDER BY created_at DESC OFFSET ?2 LIMIT 1`,
		item.ID, interval(WriteWindow), WriteCap-1))
	if err != nil || wait > 0 {
		return store.ID{}, wait, err
	}
	id = store.NewID()
	tx.Queue(store.SQL(`INSERT INTO tracker_write (id, workspace_id, filed_id, created_at, settled_at, echo)
		VALUES (?, ?, ?, clock_timestamp(), clock_timestamp() + ?, ?)`, id, item.WorkspaceID, item.ID, interval(WriteTimeout), echo))
	return id, 0, nil
}

// SettleWrite records the tracker's answer to an update: the echo of what it holds now, or nil for a refusal.
func SettleWrite(tx *store.Tx, id store.ID, echo []byte) {
	tx.Queue(store.Bun.NewUpdate().Table("tracker_write").Set("settled_at = clock_timestamp(), echo = ?", store.Bind(echo)).
		Where("id = ? AND echo IS NOT NULL", id))
}

// Unseen returns the items' updates that still have an echo, each item's oldest first.
func Unseen(ctx context.Context, tx *store.Tx, filedIDs []store.ID) ([]*Write, error) {
	return store.All[Write](ctx, tx, each(store.SQL("?::uuid[]", filedIDs),
		store.Bun.NewSelect().Table("tracker_write").ColumnExpr("id, filed_id, settled_at, echo").
			Where("filed_id = wanted AND echo IS NOT NULL").Order("created_at")))
}

// Echoing returns the id and mark of the bound project's items that have the echo of an update settled before an instant.
func Echoing(ctx context.Context, tx *store.Tx, w *Workspace, before time.Time) ([]*Snapshot, error) {
	return store.All[Snapshot](ctx, tx, each(
		store.SQL("ARRAY(SELECT DISTINCT filed_id FROM tracker_write WHERE workspace_id = ? AND echo IS NOT NULL AND settled_at <= ?)", w.ID, before),
		store.Bun.NewSelect().Table("tracker_item").ColumnExpr("item_id, id AS mark").
			Where("id = wanted AND tracker = ? AND project_id = ? AND NOT deleted", string(w.Tracker), w.ProjectID)))
}

// Seen drops an update's echo, so that a person who later sets the same value is heard.
func Seen(tx *store.Tx, write *Write) {
	tx.Queue(store.Bun.NewUpdate().Table("tracker_write").Set("echo = NULL").Where("id = ?", write.ID))
}

// ItemWrites counts the connector's writes to an item within the cap's window.
type ItemWrites struct {
	Item
	Count int
}

// Writes returns, for each workspace, the items written within the window, the most written first.
func Writes(ctx context.Context, tx *store.Tx, workspaceIDs []store.ID) ([][]*ItemWrites, error) {
	return store.Related[ItemWrites](ctx, tx, workspaceIDs, store.SQL(`
		SELECT item.*, recent.count
		FROM (SELECT filed_id, count(*) FROM tracker_write WHERE workspace_id = owner.id AND created_at > now() - ? GROUP BY 1) AS recent,
			LATERAL (? OFFSET 0) AS item
		ORDER BY recent.count DESC, item.number DESC, item.id`,
		interval(WriteWindow), store.Select[Item]().Where("item.id = recent.filed_id")))
}
