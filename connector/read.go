package connector

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/ledger"
)

const (
	// lookBack is how far before its cursor a poll starts, since a tracker may commit a change well after it timed it.
	lookBack = 2 * time.Minute
	// maxItemFailures is how many items may fail to be read before the tracker itself counts as down.
	maxItemFailures = 3
	// maxPages and maxItems end a listing that would not end by itself.
	maxPages = 50_000
	maxItems = 2_000_000
	// batch is how many items that a sweep did not list are saved at a time.
	batch = 50
)

// read is one poll or sweep of a project.
type read struct {
	*session
	lease  *ledger.Lease
	listed map[string]bool
	// latest is the last change that was listed, and postponed the earliest that is left for the next read.
	latest, postponed time.Time
	failures          []error
}

// run saves each page as it comes, and moves the cursor only at the end, because not every tracker lists in order of change.
func (r *read) run(ctx context.Context) error {
	var since time.Time
	if !r.lease.Sweep && r.lease.CursorAt != nil {
		since = *r.lease.CursorAt
		// Once every late commit has had its time, a burst of changes is not listed again at each poll.
		if r.lease.Calm <= lookBack {
			since = since.Add(-lookBack)
		}
	}
	for next, pages := "", 0; ; {
		page, err := call(ctx, r.session, "changed", func(ctx context.Context, t tracker.Tracker) (tracker.Page, error) {
			return t.Changed(ctx, since, next)
		})
		if err != nil {
			return err
		}
		if pages++; pages > maxPages || len(r.listed) > maxItems {
			return tracker.Fail(fault.TrackerRefused, "The project's listing goes on past %d pages or %d items.", maxPages, maxItems)
		}
		if err := r.absorb(ctx, page); err != nil {
			return err
		}
		if next = page.Next; next == "" {
			break
		}
	}
	if err := r.seekUnlisted(ctx, since.IsZero()); err != nil {
		return err
	}
	return r.hold(ctx, func(tx *store.Tx) error {
		r.lease.Complete(tx, r.cursor(), !r.postponed.IsZero())
		if len(r.failures) > 0 {
			r.lease.Report(tx, describe(ctx, r.lease, r.failures[0]))
		}
		return nil
	})
}

// cursor stays behind what was postponed, and near the start of the read: during a long one, an item on a page
// that was already read may have changed before the latest change that a later page showed.
func (r *read) cursor() *time.Time {
	if r.latest.IsZero() {
		return nil
	}
	cursor := earlier(r.latest, r.lease.StartedAt.Add(lookBack/2))
	if !r.postponed.IsZero() {
		cursor = earlier(cursor, r.postponed)
	}
	return &cursor
}

func (r *read) reach(change time.Time) {
	if change.After(r.latest) {
		r.latest = change
	}
}

func (r *read) postpone(item *tracker.Item) {
	if r.postponed.IsZero() || item.UpdatedAt.Before(r.postponed) {
		r.postponed = item.UpdatedAt
	}
}

// tolerate lets the read go on past a failure that may be one item's own.
func (r *read) tolerate(err error) error {
	if r.failures = append(r.failures, err); len(r.failures) > maxItemFailures || fault.CodeOf(err) == fault.TrackerRateLimited {
		return err
	}
	return nil
}

// seekUnlisted reads directly each item that should have been listed and was not. One that a whole listing lacks may have
// slipped between two pages, or be archived. One that was updated has an echo, which would hide a person's equal edit
// for as long as it is kept if the update never landed.
func (r *read) seekUnlisted(ctx context.Context, whole bool) error {
	expected, err := store.Read(ctx, r.db, r.actor, func(tx *store.Tx) ([]*ledger.Snapshot, error) {
		if whole {
			return ledger.Expected(ctx, tx, r.workspace)
		}
		return ledger.Echoing(ctx, tx, r.workspace, r.lease.StartedAt)
	})
	if err != nil {
		return err
	}
	for unlisted := range slices.Chunk(store.Filter(expected, func(s *ledger.Snapshot) bool { return !r.listed[s.ItemID] }), batch) {
		var page tracker.Page
		for _, known := range unlisted {
			item, err := r.get(ctx, tracker.Ref{ID: known.ItemID, Mark: uuid.UUID(known.Mark)})
			if errors.Is(err, tracker.ErrGone) {
				page.Removed = append(page.Removed, known.ItemID)
			} else if err := page.Add(item, err); err != nil && r.tolerate(err) != nil {
				return err
			}
		}
		// A deletion is recorded for good, and a lost permission or a deleted project answers 404 too.
		if len(page.Removed) > 0 {
			if _, err := r.open(ctx); err != nil {
				return err
			}
		}
		if err := r.absorb(ctx, page); err != nil {
			return err
		}
	}
	return nil
}

// hold saves under the lease, or not at all.
func (r *read) hold(ctx context.Context, fn func(*store.Tx) error) error {
	return r.save(ctx, func(tx *store.Tx) error {
		if err := r.lease.Hold(ctx, tx); err != nil {
			return err
		}
		return fn(tx)
	})
}

// waitOut sits out a short rate limit, and shows it in trackerStatus meanwhile.
func (r *read) waitOut(ctx context.Context, limit error) bool {
	wait := tracker.RetryAfter(limit)
	return wait <= longestPause &&
		r.hold(ctx, func(tx *store.Tx) error { r.lease.Report(tx, limit.Error()); return nil }) == nil &&
		sleep(ctx, wait) == nil
}
