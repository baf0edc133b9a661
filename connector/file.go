package connector

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/docket/docket/connector/diff"
	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/idempotency"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/ledger"
)

// FileInput is an item that a run wants filed.
type FileInput struct {
	WorkspaceID string
	Key, Chain  string
	Title       string
	Description *string
	Priority    *issue.Priority
	Labels      []string
}

// Filing is the outcome of File.
type Filing struct {
	Item *ledger.Item
	// Created is false where the key was already filed.
	Created bool
}

// File files one item for each key, however often and however concurrently it is called. It needs OPERATOR.
func (c *Connector) File(ctx context.Context, actor *access.Actor, in FileInput) (*Filing, error) {
	var check store.Check
	key, chain := check.Name("key", in.Key), check.Name("chain", in.Chain)
	fields := fieldsOf(&check, &in.Title, in.Description, in.Priority)
	labels := labelNames(&check, in.Labels)
	s, err := c.operate(ctx, actor, in.WorkspaceID, check.Err)
	if err != nil {
		return nil, err
	}

	var sighting ledger.Sighting
	wanted := s.workspace.ItemClaim(key, chain)
	claim, err := s.take(ctx, wanted, func(tx *store.Tx) (err error) {
		sighting, err = ledger.Sight(ctx, tx, s.workspace, wanted.ID)
		return err
	})
	if err != nil {
		return nil, err
	}
	if claim.Done {
		item, err := s.filed(ctx, claim.ID)
		return &Filing{Item: item}, err
	}

	writing, recording, cancel := outlast(ctx)
	defer cancel()
	made, err := s.lookUp(writing, claim, sighting)
	absent := errors.Is(err, tracker.ErrGone)
	if absent {
		made, err = send(writing, s, "create", func(ctx context.Context, t tracker.Tracker) (*tracker.Item, error) {
			return t.Create(ctx, uuid.UUID(claim.ID), fields, distinctNames(slices.Concat(s.workspace.Labels, labels)))
		})
	}
	if err != nil {
		return nil, s.failed(recording, claim, err)
	}
	item, err := store.Write(recording, c.db, actor, func(tx *store.Tx) (*ledger.Item, error) { return s.record(recording, tx, claim, made) })
	return &Filing{Item: item, Created: absent}, err
}

// lookUp finds what an earlier attempt made, even one that the ledger has lost. The follower has seen every mark
// up to its cursor, so the tracker is searched only from there, and a filing costs the same in a project of any size.
func (s *session) lookUp(ctx context.Context, claim *ledger.Claim, sighting ledger.Sighting) (*tracker.Item, error) {
	mark := uuid.UUID(claim.ID)
	if sighting.ItemID != "" {
		return s.get(ctx, tracker.Ref{ID: sighting.ItemID, Mark: mark})
	}
	var since time.Time
	if sighting.CursorAt != nil {
		since = earlier(*sighting.CursorAt, claim.CreatedAt).Add(-lookBack)
	}
	return call(ctx, s, "find", func(ctx context.Context, t tracker.Tracker) (*tracker.Item, error) { return t.Find(ctx, mark, since) })
}

// record keeps the item with its first snapshot, so that a person's edit before the next poll is published.
func (s *session) record(ctx context.Context, tx *store.Tx, claim *ledger.Claim, made *tracker.Item) (*ledger.Item, error) {
	idempotency.Record(ctx, tx)
	stillBound, err := s.lockBinding(ctx, tx)
	if err != nil {
		return nil, err
	}
	ledger.Record(tx, claim, s.workspace.Binding, made.ID, made.Number, made.Name)
	seen, err := ledger.Snapshots(ctx, tx, s.workspace.ID, []string{made.ID})
	if err == nil && stillBound && len(seen) == 0 {
		err = saveSnapshot(tx, s.workspace, made, diff.Of(made), nil)
	}
	if err != nil {
		return nil, err
	}
	return ledger.Filed(ctx, tx, claim.ID)
}

func (s *session) filed(ctx context.Context, id store.ID) (*ledger.Item, error) {
	return store.Read(ctx, s.db, s.actor, func(tx *store.Tx) (*ledger.Item, error) { return ledger.Filed(ctx, tx, id) })
}

// fieldsOf checks the values that are given.
func fieldsOf(check *store.Check, title, description *string, priority *issue.Priority) tracker.Fields {
	fields := tracker.Fields{}
	if title != nil {
		fields[tracker.Title] = check.Name("title", *title)
	}
	if description != nil {
		fields[tracker.Description] = check.Text("description", *description, store.MaxText)
	}
	if priority != nil {
		fields[tracker.Priority] = priority.Name()
	}
	return fields
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
