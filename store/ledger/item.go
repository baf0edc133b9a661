package ledger

import (
	"context"
	"strings"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
)

// MaxItems is how many items a list holds where the client names no page size.
const MaxItems = 10_000

// Item is what a run filed.
type Item struct {
	bun.BaseModel `bun:"table:tracker_item,alias:item"`

	ID          store.ID `bun:",pk"`
	WorkspaceID store.ID
	Key         string
	Tracker     Kind
	ProjectID   string
	// ItemID is the tracker's own id for it.
	ItemID  string
	Number  int
	Name    string
	Deleted bool
	Chains  []string
}

var highestFirst = store.Order[*Item]{
	Name: "tracker items", Descending: true,
	Segments: []store.Segment{store.By[int32]("item.number", "item.id")},
	Position: func(item *Item) store.Position { return store.Position{Key: item.Number, Tie: item.ID} },
}

// Items lists what each workspace's runs filed, or with a chain what that run is filed as.
func Items(tx *store.Tx, workspaceIDs []store.ID, chain *string, args store.PageArgs) (store.Listing[*Item], error) {
	var check store.Check
	if check.OptionalText("chain", chain, store.MaxName); check.Err != nil {
		return store.Listing[*Item]{}, check.Err
	}
	order := highestFirst
	order.DefaultSize = MaxItems
	listing, err := store.ListRelated(tx, workspaceIDs, order, args, func() *bun.SelectQuery {
		if chain == nil {
			return store.Select[Item]().Where("item.workspace_id = owner.id")
		}
		ofRun := store.SQL("ARRAY(SELECT filed_id FROM tracker_chain WHERE workspace_id = owner.id AND chain = ?)", strings.TrimSpace(*chain))
		return store.Bun.NewSelect().TableExpr("(?) AS item", each(ofRun, store.Select[Item]().Where("item.id = wanted")))
	})
	if chain == nil {
		listing.Counts = func(ctx context.Context) ([]int, error) {
			return store.Counts(ctx, tx, len(workspaceIDs), store.ForEach(workspaceIDs, filedCount))
		}
	}
	return listing, err
}

var filedCount = store.SQL("SELECT coalesce(sum(filed), 0) AS count FROM workspace WHERE id = owner.id")

// Filed returns the item with an id, or nil.
func Filed(ctx context.Context, tx *store.Tx, id store.ID) (*Item, error) {
	return store.One[Item](ctx, tx, store.Select[Item]().Where("item.id = ?", id))
}

// FiledAs returns those of the bound project's items that the workspace filed.
func FiledAs(ctx context.Context, tx *store.Tx, w *Workspace, itemIDs []string) ([]*Item, error) {
	return store.All[Item](ctx, tx, each(store.SQL("?::text[]", itemIDs), store.Select[Item]().Where(
		"item.item_id = wanted AND item.workspace_id = ? AND item.tracker = ? AND item.project_id = ?",
		w.ID, string(w.Tracker), w.ProjectID)))
}

// Record finishes an item's claim with what the tracker made. Where the follower got there first, that record stands.
func Record(tx *store.Tx, c *Claim, in Binding, itemID string, number int, name string) {
	tx.Queue(store.SQL(`WITH made AS (
			INSERT INTO tracker_item (id, workspace_id, key, tracker, project_id, item_id, number, name)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING workspace_id)
		UPDATE workspace SET filed = filed + 1 WHERE id = (TABLE made)`,
		c.ID, c.WorkspaceID, c.Key, string(in.Tracker), in.ProjectID, itemID, number, name))
	Finish(tx, c)
}

// Rename follows a change of a project's prefix or name.
func Rename(tx *store.Tx, item *Item, number int, name string) {
	if item.Number != number || item.Name != name {
		item.Number, item.Name = number, name
		tx.Queue(store.Bun.NewUpdate().Table("tracker_item").Set("number = ?, name = ?", store.Bind(number), name).
			Where("id = ?", item.ID))
	}
}

// MarkDeleted records for good that a person deleted the item.
func MarkDeleted(tx *store.Tx, item *Item) {
	tx.Queue(store.Bun.NewUpdate().Table("tracker_item").Set("deleted = true").Where("id = ?", item.ID))
}
