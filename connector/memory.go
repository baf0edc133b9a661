package connector

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/docket/docket/connector/diff"
	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/ledger"
)

// snapshot is a row of the ledger with its content decoded.
type snapshot struct {
	diff.Snapshot
	row *ledger.Snapshot
}

func loadSnapshots(ctx context.Context, tx *store.Tx, w *ledger.Workspace, itemIDs []string) (map[string]*snapshot, error) {
	if len(itemIDs) == 0 {
		return nil, nil
	}
	rows, err := ledger.Snapshots(ctx, tx, w.ID, itemIDs)
	if err != nil {
		return nil, err
	}
	snapshots := make(map[string]*snapshot, len(rows))
	for _, row := range rows {
		snapshots[row.ItemID] = &snapshot{row: row}
		if err := json.Unmarshal(row.Content, &snapshots[row.ItemID].Snapshot); err != nil {
			return nil, err
		}
	}
	return snapshots, nil
}

// saveSnapshot writes nothing where the item is as it was, which most items of a poll or a sweep are.
func saveSnapshot(tx *store.Tx, w *ledger.Workspace, item *tracker.Item, now diff.Snapshot, was *snapshot) error {
	content, err := json.Marshal(now)
	if err == nil && (was == nil || was.row.Name != item.Name || !bytes.Equal(was.row.Content, content)) {
		ledger.SaveSnapshot(tx, w.ID, ledger.Snapshot{ItemID: item.ID, Mark: store.ID(item.Mark), Name: item.Name, Content: content})
	}
	return err
}

// memory is what the ledger holds about some items of the bound project, by the tracker's ids.
type memory struct {
	snapshots map[string]*snapshot
	filed     map[string]*ledger.Item
	unseen    []*ledger.Write
}

func recall(ctx context.Context, tx *store.Tx, w *ledger.Workspace, itemIDs []string) (m memory, err error) {
	if m.snapshots, err = loadSnapshots(ctx, tx, w, itemIDs); err != nil {
		return m, err
	}
	filed, err := ledger.FiledAs(ctx, tx, w, itemIDs)
	if err != nil || len(filed) == 0 {
		return m, err
	}
	m.filed = make(map[string]*ledger.Item, len(filed))
	for _, item := range filed {
		m.filed[item.ItemID] = item
	}
	m.unseen, err = ledger.Unseen(ctx, tx, store.Map(filed, func(item *ledger.Item) store.ID { return item.ID }))
	return m, err
}

// echoes returns the connector's updates to an item since its snapshot.
func (m memory) echoes(filed *ledger.Item) ([]*ledger.Write, []diff.Echo, error) {
	writes := store.Filter(m.unseen, func(w *ledger.Write) bool { return filed != nil && w.FiledID == filed.ID })
	echoes := make([]diff.Echo, len(writes))
	for i, write := range writes {
		if err := json.Unmarshal(write.Echo, &echoes[i]); err != nil {
			return nil, nil, err
		}
	}
	return writes, echoes, nil
}
