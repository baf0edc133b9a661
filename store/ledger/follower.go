package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
)

const (
	// LeaseTTL is how long a read may go without renewing its lease before another server takes over.
	LeaseTTL = 15 * time.Second
	// TenantReads bounds one tenant's reads at a time, so that its slow tracker cannot hold up everyone's followers.
	TenantReads = 8
	// SweepEvery is how often the whole project is read.
	SweepEvery = 24 * time.Hour
	// EventRetention is how long trackerEvents reaches back.
	EventRetention = 30 * 24 * time.Hour
)

// ErrLeaseLost ends a read that was taken over, or whose workspace was switched off or bound elsewhere.
var ErrLeaseLost = errors.New("the follower's lease is lost")

// Lease is the sole right to read a workspace's project, for one read.
type Lease struct {
	Lease       store.ID
	Tenant      string
	WorkspaceID store.ID
	// StartedAt is by the database's clock, and before any request of this read.
	StartedAt time.Time
	BoundAt   time.Time
	CursorAt  *time.Time
	// Calm is how long reads have gone on finding nothing past the cursor.
	Calm time.Duration
	// First is true until the binding's first sweep is complete.
	First, Sweep bool
}

// LeaseDue leases up to limit followers of any tenant that are due, or whose holder stopped in the middle of a read.
// The next read falls due as this one starts, so that a webhook during the read is not forgotten.
func LeaseDue(ctx context.Context, db *store.DB, poll time.Duration, limit int) ([]*Lease, error) {
	return store.AcrossTenants(ctx, db, func(tx *store.Tx) ([]*Lease, error) {
		return store.All[Lease](ctx, tx, store.SQL(`
			WITH queue AS (
				SELECT f.workspace_id, f.tenant, f.due_at,
					row_number() OVER (PARTITION BY f.tenant ORDER BY f.held_until > now() DESC, f.due_at) AS place
				FROM tracker_follower f JOIN workspace w ON (w.id, w.tenant) = (f.workspace_id, f.tenant)
				WHERE w.enabled AND (f.lease IS NOT NULL OR f.held_until <= now() AND f.due_at <= now())),
			due AS MATERIALIZED (
				SELECT f.* FROM (SELECT * FROM queue WHERE place <= ? ORDER BY due_at) AS next, LATERAL (
					SELECT workspace_id, tenant FROM tracker_follower
					WHERE (workspace_id, tenant) = (next.workspace_id, next.tenant) AND held_until <= now()
					FOR NO KEY UPDATE SKIP LOCKED) AS f
				LIMIT ?)
			UPDATE tracker_follower f SET lease = gen_random_uuid(), held_until = now() + ?, due_at = now() + ?
			FROM due WHERE (f.workspace_id, f.tenant) = (due.workspace_id, due.tenant)
			RETURNING f.lease, f.tenant::text, f.workspace_id, now() AS started_at, f.bound_at, f.cursor_at, f.calm,
				f.swept_at IS NULL AS first, coalesce(f.swept_at <= greatest(f.sweep_asked_at, now() - ?), true) AS sweep`,
			TenantReads, limit, interval(LeaseTTL), interval(poll), interval(SweepEvery)))
	})
}

// Hold takes the workspace's lock and renews the lease, or fails with ErrLeaseLost. All that a read saves comes after it.
func (l *Lease) Hold(ctx context.Context, tx *store.Tx) error {
	lock(tx, l.WorkspaceID)
	held, err := store.Value[bool](ctx, tx, l.update().Set("held_until = clock_timestamp() + ?", interval(LeaseTTL)).Returning("true"))
	if err == nil && !held {
		return ErrLeaseLost
	}
	return err
}

// update starts a change to the follower's row, which does nothing once the lease is lost.
func (l *Lease) update() *bun.UpdateQuery {
	return store.Bun.NewUpdate().Table("tracker_follower").Where("workspace_id = ? AND lease = ?", l.WorkspaceID, l.Lease)
}

// interrupt starts an update that takes away followers' leases and makes their next reads due.
func interrupt() *bun.UpdateQuery {
	return store.Bun.NewUpdate().Table("tracker_follower").Set("lease = NULL, held_until = now(), due_at = now()")
}

// Complete records a whole read, and after a sweep drops what has grown too old. A nil cursor leaves the cursor alone.
// unfinished says that the read left items for the next.
func (l *Lease) Complete(tx *store.Tx, cursor *time.Time, unfinished bool) {
	if unfinished || store.Deref(cursor).After(store.Deref(l.CursorAt)) {
		tx.Queue(l.update().Set("stirred_at = now(), calm = '0'"))
	} else {
		tx.Queue(l.update().Set("calm = ?::timestamptz - stirred_at", l.StartedAt))
	}
	tx.Queue(l.update().Set(`cursor_at = greatest(cursor_at, ?), read_at = greatest(read_at, clock_timestamp()),
		last_error = NULL, last_error_at = NULL`, store.Bind(cursor)))
	if !l.Sweep {
		return
	}
	tx.Queue(l.update().Set("swept_at = greatest(swept_at, ?)", l.StartedAt))
	tx.Queue(store.Bun.NewDelete().Table("tracker_write").
		Where("workspace_id = ? AND created_at < now() - ?", l.WorkspaceID, interval(SweepEvery)))
	tx.Queue(store.Bun.NewDelete().Table("tracker_event").
		Where("workspace_id = ? AND position < ?", l.WorkspaceID, store.Bind(l.StartedAt.Add(-EventRetention).UnixMicro())))
}

// Report shows in trackerStatus why the read failed or is waiting.
func (l *Lease) Report(tx *store.Tx, reason string) {
	tx.Queue(l.update().Set("last_error = ?, last_error_at = now()", storable(reason)))
}

// Release gives the lease up. No read starts before the pause is over, whatever wakes the follower.
func (l *Lease) Release(tx *store.Tx, pause time.Duration) {
	tx.Queue(l.update().Set("lease = NULL, held_until = now() + ?", interval(pause)))
}

// Wake makes a workspace's next read due now, and with sweep a read of the whole project.
func Wake(tx *store.Tx, workspaceID store.ID, sweep bool) {
	tx.Queue(store.Bun.NewUpdate().Table("tracker_follower").
		Set("due_at = least(due_at, now()), sweep_asked_at = CASE WHEN ? THEN clock_timestamp() ELSE sweep_asked_at END", store.Bind(sweep)).
		Where("workspace_id = ?", workspaceID))
}

// Health sums up the followers of all tenants.
type Health struct {
	// Lag is the longest that a follower that is switched on has gone without a whole read.
	Lag         time.Duration
	DeadLetters int64
}

// HealthOf returns the health of all followers.
func HealthOf(ctx context.Context, db *store.DB) (*Health, error) {
	return store.AcrossTenants(ctx, db, func(tx *store.Tx) (*Health, error) {
		return store.One[Health](ctx, tx, store.SQL(`SELECT coalesce(max(now() - coalesce(read_at, bound_at)), '0') AS lag,
				(SELECT count(*) FROM tracker_dead_letter WHERE payload IS NOT NULL) AS dead_letters
			FROM tracker_follower f JOIN workspace w ON (w.id, w.tenant) = (f.workspace_id, f.tenant) WHERE w.enabled`))
	})
}
