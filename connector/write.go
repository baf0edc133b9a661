package connector

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/docket/docket/connector/diff"
	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/comment"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/idempotency"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/ledger"
)

// CommentInput is a run's comment on a filed item.
type CommentInput struct {
	WorkspaceID string
	ItemKey     string
	Key, Chain  string
	Body        string
}

// Comment posts one comment for each key, and adds the run to the item's chains. It needs OPERATOR.
func (c *Connector) Comment(ctx context.Context, actor *access.Actor, in CommentInput) (*ledger.Item, error) {
	var check store.Check
	key, chain := check.Name("key", in.Key), check.Name("chain", in.Chain)
	check.Fail(comment.CheckBody(in.Body))
	s, item, err := c.operateOn(ctx, actor, in.WorkspaceID, in.ItemKey, &check)
	if err != nil {
		return nil, err
	}
	claim, err := s.take(ctx, s.workspace.CommentClaim(item, key, chain), func(tx *store.Tx) error {
		if err := s.writable(item); err != nil {
			return err
		}
		_, err := s.beginWrite(ctx, tx, item, nil)
		return err
	})
	if err != nil {
		return nil, err
	}
	if claim.Done {
		return s.filed(ctx, item.ID)
	}

	writing, recording, cancel := outlast(ctx)
	defer cancel()
	if err := s.post(writing, item, uuid.UUID(claim.ID), in.Body); err != nil {
		return nil, s.explain(recording, item, s.failed(recording, claim, err))
	}
	return store.Write(recording, c.db, actor, func(tx *store.Tx) (*ledger.Item, error) {
		idempotency.Record(ctx, tx)
		// The follower finishes claims too, and the lock keeps the two from waiting for each other's rows.
		if _, err := s.lockBinding(recording, tx); err != nil {
			return nil, err
		}
		ledger.Finish(tx, claim)
		return ledger.Filed(recording, tx, item.ID)
	})
}

// post reads the item first, because Plane accepts a comment on a deleted one.
func (s *session) post(ctx context.Context, item *ledger.Item, mark uuid.UUID, body string) error {
	current, err := s.get(ctx, refOf(item))
	if err != nil {
		return err
	}
	if current.CommentCount != 0 {
		comments, err := s.comments(ctx, item.ItemID)
		if err != nil || slices.ContainsFunc(comments, func(c tracker.Comment) bool { return c.Mark == mark }) {
			return err
		}
	}
	_, err = send(ctx, s, "comment", func(ctx context.Context, t tracker.Tracker) (struct{}, error) {
		return struct{}{}, t.Comment(ctx, item.ItemID, mark, body)
	})
	return err
}

// UpdateInput holds the values that a run wants a filed item to have.
type UpdateInput struct {
	WorkspaceID string
	ItemKey     string
	Title       *string
	Description *string
	State       *catalog.Category
	Priority    *issue.Priority
}

// Update sends the fields that differ from what the tracker holds. No difference is no write. It needs OPERATOR.
func (c *Connector) Update(ctx context.Context, actor *access.Actor, in UpdateInput) (*ledger.Item, error) {
	var check store.Check
	fields := fieldsOf(&check, in.Title, in.Description, in.Priority)
	if in.State != nil {
		fields[tracker.State] = string(*in.State)
	}
	s, item, err := c.operateOn(ctx, actor, in.WorkspaceID, in.ItemKey, &check)
	if err != nil {
		return nil, err
	}
	if err := s.writable(item); err != nil {
		return nil, err
	}

	writing, recording, cancel := outlast(ctx)
	defer cancel()
	echo, readErr := s.differences(writing, item, fields)
	if readErr == nil && echo == nil {
		return item, nil
	}
	// An attempt counts even where it got no further than the read.
	id, err := store.Write(recording, c.db, actor, func(tx *store.Tx) (store.ID, error) {
		idempotency.Reserve(ctx, tx)
		return s.beginWrite(recording, tx, item, echo)
	})
	if err := cmp.Or(err, readErr); err != nil {
		return nil, s.explain(recording, item, err)
	}

	updated, err := send(writing, s, "update", func(ctx context.Context, t tracker.Tracker) (*tracker.Item, error) {
		return t.Update(ctx, refOf(item), fields.Only(echo.After))
	})
	switch {
	case err == nil:
		echo.After, echo.AfterAt = updated.Fields.Only(echo.After), updated.UpdatedAt
	case tracker.Refused(err):
		echo = nil
	default:
		return nil, err // The write may have landed, so its echo stays as it was sent.
	}
	return item, errors.Join(s.explain(recording, item, err), s.save(recording, func(tx *store.Tx) error {
		encoded, err := encodeEcho(echo)
		ledger.SettleWrite(tx, id, encoded)
		return err
	}))
}

// differences returns the echo of the write that would give the item these values, or nil where it has them.
func (s *session) differences(ctx context.Context, item *ledger.Item, fields tracker.Fields) (*diff.Echo, error) {
	return call(ctx, s, "get", func(ctx context.Context, t tracker.Tracker) (*diff.Echo, error) {
		current, err := t.Get(ctx, refOf(item))
		if err != nil {
			return nil, err
		}
		after := t.Normalize(fields)
		maps.DeleteFunc(after, func(field tracker.Field, value string) bool { return current.Fields[field] == value })
		if len(after) == 0 {
			return nil, nil
		}
		return &diff.Echo{Before: current.Fields.Only(after), BeforeAt: current.UpdatedAt, After: after}, nil
	})
}

// operateOn is operate for an item that is filed.
func (c *Connector) operateOn(ctx context.Context, actor *access.Actor, ref, itemKey string, check *store.Check) (*session, *ledger.Item, error) {
	itemKey = check.Name("itemKey", itemKey)
	s, err := c.operate(ctx, actor, ref, check.Err)
	if err != nil {
		return nil, nil, err
	}
	item, err := s.filed(ctx, s.workspace.ItemID(itemKey))
	if err == nil && item == nil {
		err = notFiled("Nothing is filed under the key %q.", itemKey)
	}
	return s, item, err
}

func notFiled(format, name string) error {
	return tracker.Fail(fault.TrackerNotFiled, format, name).At("itemKey")
}

const wasDeleted = "%s was deleted in the tracker."

func (s *session) writable(item *ledger.Item) error {
	switch {
	case item.Deleted:
		return notFiled(wasDeleted, item.Name)
	case !s.workspace.Holds(item):
		return notFiled("%s is in a project that the workspace is no longer bound to.", item.Name)
	}
	return nil
}

func (s *session) beginWrite(ctx context.Context, tx *store.Tx, item *ledger.Item, echo *diff.Echo) (store.ID, error) {
	encoded, err := encodeEcho(echo)
	if err != nil {
		return store.ID{}, err
	}
	id, wait, err := ledger.BeginWrite(ctx, tx, item, encoded)
	if wait > 0 {
		capRefusals.Add(ctx, 1)
		return id, tracker.FailFor(wait, fault.TrackerLoop,
			"%s has had %d comments and updates within an hour. Two automations may be feeding each other.", item.Name, ledger.WriteCap)
	}
	return id, err
}

func encodeEcho(echo *diff.Echo) ([]byte, error) {
	if echo == nil {
		return nil, nil
	}
	return json.Marshal(echo)
}

// explain passes an error on. Where it says that the item is gone, it proves and records that first, as the next sweep would.
func (s *session) explain(ctx context.Context, item *ledger.Item, cause error) error {
	if !errors.Is(cause, tracker.ErrGone) {
		return cause
	}
	// GitHub also returns 404 to a write that the token's scopes do not cover.
	if _, err := s.get(ctx, refOf(item)); !errors.Is(err, tracker.ErrGone) {
		return cmp.Or[error](err, tracker.Fail(fault.TrackerRefused,
			"The tracker shows %s, and answers a write to it as if it were not there. The token may lack the right to write.", item.Name))
	}
	if _, err := s.open(ctx); err != nil {
		return err
	}
	return cmp.Or(s.save(ctx, func(tx *store.Tx) error {
		if stillBound, err := s.lockBinding(ctx, tx); !stillBound {
			return err
		}
		return s.remove(ctx, tx, []string{item.ItemID})
	}), notFiled(wasDeleted, item.Name))
}

func refOf(item *ledger.Item) tracker.Ref {
	return tracker.Ref{ID: item.ItemID, Mark: uuid.UUID(item.ID)}
}
