package connector

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/docket/docket/connector/diff"
	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/ledger"
)

// sighted is an item that may hold news.
type sighted struct {
	*tracker.Item
	// known says whether it had a snapshot when its comments were considered.
	known        bool
	comments     []tracker.Comment
	commentsRead bool
}

// absorb reads the comments that a page calls for, and saves its events, snapshots and echoes in one transaction.
func (r *read) absorb(ctx context.Context, page tracker.Page) error {
	for _, unreadable := range page.Unreadable {
		r.listed[unreadable.ItemID] = true
	}
	r.reach(page.Through)
	items, failure := r.readComments(ctx, &page)
	if len(items)+len(page.Removed)+len(page.Unreadable) == 0 {
		return failure
	}
	// What was read before a failure is kept, so that a tight rate limit cannot hold the follower in one place.
	return cmp.Or(r.hold(ctx, func(tx *store.Tx) error {
		for _, unreadable := range page.Unreadable {
			ledger.BuryUnreadable(tx, r.workspace, unreadable.ItemID, unreadable.Error(), unreadable.Payload)
		}
		if err := r.compare(ctx, tx, items); err != nil {
			return err
		}
		return r.remove(ctx, tx, page.Removed)
	}), failure)
}

func (r *read) readComments(ctx context.Context, page *tracker.Page) (items []sighted, err error) {
	snapshots, err := store.Read(ctx, r.db, r.actor, func(tx *store.Tx) (map[string]*snapshot, error) {
		return loadSnapshots(ctx, tx, r.workspace, store.Map(page.Items, func(item *tracker.Item) string { return item.ID }))
	})
	if err != nil {
		return nil, err
	}
	for _, item := range page.Items {
		r.listed[item.ID] = true
		r.reach(item.UpdatedAt)
		known := snapshots[item.ID]
		found := sighted{Item: item, known: known != nil, commentsRead: r.wantsComments(item, known)}
		if found.commentsRead {
			found.comments, err = r.comments(ctx, item.ID)
		}
		// Left with no snapshot, an item of the first read would be new to the second.
		if err != nil && known == nil && r.lease.First {
			items = append(items, sighted{Item: item})
		}
		if unreadable, ok := errors.AsType[*tracker.UnreadableError](err); ok {
			unreadable.ItemID = item.ID
			page.Unreadable = append(page.Unreadable, unreadable)
		} else if err == nil {
			items = append(items, found)
		} else if r.postpone(item); r.tolerate(err) != nil {
			return items, err
		}
		err = nil
	}
	return items, nil
}

// wantsComments spares a first read the comments of items that have been quiet: their time alone tells them from new ones.
func (r *read) wantsComments(item *tracker.Item, known *snapshot) bool {
	if known != nil {
		return known.MayHaveNewComments(item)
	}
	return item.CommentCount != 0 && (!r.lease.First || item.UpdatedAt.After(r.lease.StartedAt.Add(-lookBack)))
}

func (r *read) compare(ctx context.Context, tx *store.Tx, items []sighted) error {
	own, adopted, err := r.recognize(ctx, tx, items)
	if err != nil {
		return err
	}
	memory, err := recall(ctx, tx, r.workspace, store.Map(items, func(item sighted) string { return item.ID }))
	if err != nil {
		return err
	}
	var events []ledger.Event
	for _, item := range items {
		known, filed := memory.snapshots[item.ID], memory.filed[item.ID]
		writes, echoes, err := memory.echoes(filed)
		if err != nil {
			return err
		}
		// The ledger may be ahead of the listing: a run has since found the item deleted, or a replica lags.
		if item.known && known == nil || known != nil && known.Stale(item.Item, echoes) {
			continue
		}
		// The listing may show the item from before or after an update that was under way.
		if slices.ContainsFunc(writes, func(w *ledger.Write) bool { return w.SettledAt.After(r.lease.StartedAt) }) {
			r.postpone(item.Item)
			continue
		}

		now, changes := r.changes(item, known, echoes, own, adopted[item.ID])
		if filed != nil {
			ledger.Rename(tx, filed, item.Number, item.Name)
		}
		for _, change := range changes {
			events = append(events, eventOf(r.workspace, change, item.ID, item.Name, filed))
		}
		for _, write := range writes {
			ledger.Seen(tx, write)
		}
		if err := saveSnapshot(tx, r.workspace, item.Item, now, known); err != nil {
			return err
		}
	}
	return ledger.Publish(ctx, tx, r.workspace, events)
}

// changes returns an item's new snapshot, and what people did since the last.
func (r *read) changes(item sighted, known *snapshot, echoes []diff.Echo, own map[uuid.UUID]bool, adopted bool) (now diff.Snapshot, changes []diff.Change) {
	switch {
	case known != nil:
		now = known.Snapshot
		changes = now.Compare(item.Item, echoes)
	case r.lease.First && !item.commentsRead && item.CommentCount != 0:
		return diff.Baseline(item.Item), nil
	default:
		now = diff.Of(item.Item)
		// An item that was restored or moved here brings old comments along.
		now.CommentCount, now.SilentUntil = item.CommentCount, r.lease.BoundAt.Add(-lookBack)
		if !adopted {
			changes = append(changes, now.Creation())
		}
	}
	changes = append(changes, now.CompareComments(item.comments, own)...)
	if known == nil && r.lease.First {
		return now, nil
	}
	return now, changes
}

// recognize returns which marks are the workspace's own. It finishes their claims where the writer has not yet, or died
// before it could, and returns the items that it adopted so.
func (r *read) recognize(ctx context.Context, tx *store.Tx, items []sighted) (own map[uuid.UUID]bool, adopted map[string]bool, err error) {
	bearers := map[store.ID]*tracker.Item{}
	var marks []store.ID
	for _, item := range items {
		bearers[store.ID(item.Mark)] = item.Item
		marks = append(marks, store.ID(item.Mark))
		for _, comment := range item.comments {
			marks = append(marks, store.ID(comment.Mark))
		}
	}
	claims, err := ledger.Claims(ctx, tx, r.workspace.ID, slices.DeleteFunc(marks, store.ID.IsZero))
	own, adopted = map[uuid.UUID]bool{}, map[string]bool{}
	for _, claim := range claims {
		own[uuid.UUID(claim.ID)] = true
		switch item := bearers[claim.ID]; {
		case claim.Done:
		case claim.FiledID != claim.ID:
			ledger.Finish(tx, claim)
		case item != nil:
			ledger.Record(tx, claim, r.workspace.Binding, item.ID, item.Number, item.Name)
			adopted[item.ID] = true
		}
	}
	return own, adopted, err
}

// remove records that items have left the project. The caller holds the workspace's lock, and has seen the project still read.
func (s *session) remove(ctx context.Context, tx *store.Tx, itemIDs []string) error {
	if len(itemIDs) == 0 {
		return nil
	}
	memory, err := recall(ctx, tx, s.workspace, itemIDs)
	if err != nil {
		return err
	}
	var events []ledger.Event
	for _, id := range itemIDs {
		filed := memory.filed[id]
		if filed != nil && !filed.Deleted {
			ledger.MarkDeleted(tx, filed)
		}
		if known := memory.snapshots[id]; known != nil {
			ledger.DropSnapshot(tx, s.workspace.ID, id)
			events = append(events, eventOf(s.workspace, known.Removal(), id, known.row.Name, filed))
		}
	}
	return ledger.Publish(ctx, tx, s.workspace, events)
}

func eventOf(w *ledger.Workspace, change diff.Change, itemID, name string, filed *ledger.Item) ledger.Event {
	event := ledger.Event{
		ID: store.ID(change.ID(uuid.UUID(w.ID), w.ProjectID, itemID)), Kind: ledger.EventKind(change.Kind), ItemID: itemID, ItemName: name,
	}
	if change.Kind == diff.Changed {
		event.Field, event.From = new(string(change.Field)), &change.From
	}
	if change.Kind != diff.Removed {
		event.To = &change.To
	}
	if w.Tracker == ledger.Docket {
		event.CommentID = store.ParseID(change.CommentID())
	}
	if filed != nil {
		event.Key, event.Chain = &filed.Key, &filed.Chains[0]
	}
	return event
}
