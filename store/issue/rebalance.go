package issue

import (
	"context"
	"time"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/rank"
)

const (
	// rebalanceBatch is small, since the project's drags wait for each batch.
	rebalanceBatch = 100
	// cursorLife is how long after a rebalance the cursors from before it stay valid.
	cursorLife = 24 * time.Hour
)

// work names something that a background job has to do in a tenant.
type work struct {
	Tenant string
	ID     store.ID
}

func findWork(ctx context.Context, db *store.DB, q store.Query) ([]*work, error) {
	return store.AcrossTenants(ctx, db, func(tx *store.Tx) ([]*work, error) { return store.All[work](ctx, tx, q) })
}

// Rebalance evenly re-spaces every project that has a long rank, and finishes any rebalance that was cut short.
// Projects take turns, a batch at a time. Several servers can run it at once.
func Rebalance(ctx context.Context, db *store.DB) error {
	for {
		due, err := findWork(ctx, db, store.SQL("SELECT tenant, project_id AS id FROM project_head WHERE rebalance_due OR rank_floor IS NOT NULL"))
		if err != nil || len(due) == 0 {
			return err
		}
		for _, w := range due {
			if _, err := store.Write(ctx, db, access.System(w.Tenant), func(tx *store.Tx) (bool, error) {
				return RebalanceStep(ctx, tx, w.ID, rebalanceBatch)
			}); err != nil {
				return err
			}
		}
	}
}

// RequestRebalance queues a request that a project be rebalanced.
func RequestRebalance(tx *store.Tx, project store.ID) {
	tx.Queue(store.SQL("UPDATE project_head SET rebalance_due = true WHERE project_id = ?", project))
}

func rebalanceNow(ctx context.Context, tx *store.Tx, project store.ID) (err error) {
	RequestRebalance(tx, project)
	for more := true; more && err == nil; {
		more, err = RebalanceStep(ctx, tx, project, 5*rebalanceBatch)
	}
	return err
}

// RebalanceStep locks a project and moves its highest ranks of the old epoch into the new one, from the floor
// downward. The order is the same after each step. It reports whether there may be more to do.
func RebalanceStep(ctx context.Context, tx *store.Tx, project store.ID, batch int) (bool, error) {
	tx.QueueProjectLocks(store.SQL("SELECT ?::uuid", project), new([]store.ID))
	h, err := store.One[head](ctx, tx, store.SQL("SELECT "+headColumns+" FROM project_head WHERE project_id = ?", project))
	if err != nil || h == nil || !h.RebalanceDue && h.RankFloor == "" {
		return false, err
	}
	if h.RankFloor == "" {
		tx.Queue(store.SQL("INSERT INTO rebalance (project_id, old_epoch, announced_at) VALUES (?, ?, '-infinity')", project, h.RankEpoch))
		h.RankEpoch++
		h.RankFloor, h.RebalanceDue = rank.Middle(h.RankEpoch), false
	}
	old, err := store.Values[string](ctx, tx, store.SQL(
		"SELECT rank FROM stored_issue WHERE project_id = ? AND rank < ? ORDER BY rank DESC LIMIT ?", project, rank.Start(h.RankEpoch), batch))
	if err != nil {
		return false, err
	}
	fresh := store.Map(old, func(string) (next string) {
		next, h.RankFloor = h.RankFloor, rank.Before(h.RankFloor)
		return next
	})
	tx.Queue(store.SQL(`UPDATE stored_issue SET rank = (?2::text[])[array_position(?1::text[], rank::text)]
		WHERE project_id = ?0 AND rank = ANY(?1)`, project, old, fresh))
	tx.Queue(store.SQL(`INSERT INTO rank_move (project_id, old_epoch, old_rank, new_rank)
		SELECT ?::uuid, ?::integer, * FROM unnest(?::text[], ?::text[])`, project, h.RankEpoch-1, old, fresh))

	var finishedAt *time.Time
	if len(old) < batch {
		h.RankFloor, finishedAt = "", new(tx.Now())
	}
	tx.Queue(store.SQL("UPDATE project_head SET rank_epoch = ?, rank_floor = nullif(?, ''), rebalance_due = ? WHERE project_id = ?",
		h.RankEpoch, h.RankFloor, h.RebalanceDue, project))
	// Subscribers hear of it at most once a second, and at the end.
	announce, err := store.Value[bool](ctx, tx, store.SQL(`UPDATE rebalance SET announced_at = ?2, finished_at = ?3
		WHERE project_id = ?0 AND old_epoch = ?1 AND (announced_at < ?2::timestamptz - interval '1 second' OR ?3::timestamptz IS NOT NULL)
		RETURNING true`, project, h.RankEpoch-1, tx.Now(), finishedAt))
	if announce {
		change.Record(tx, change.Change{Kind: change.RanksRebalanced, ProjectID: project})
	}
	return finishedAt == nil || h.RebalanceDue, err
}

// ForgetOldRanks drops what carries cursors through rebalances that ended more than a day before now.
func ForgetOldRanks(ctx context.Context, db *store.DB, now time.Time) error {
	_, err := store.AcrossTenants(ctx, db, func(tx *store.Tx) (any, error) {
		return nil, tx.Exec(ctx, store.SQL("DELETE FROM rebalance WHERE finished_at < ?", now.Add(-cursorLife)))
	})
	return err
}

// carry moves a cursor's position through the rebalances since it was made. It follows the position and
// not the issue that stood there, which may have been dragged away.
func carry(ctx context.Context, tx *store.Tx, inputField string, p *store.Position) error {
	type move struct {
		RankEpoch        int
		Recorded         bool
		OldRank, NewRank *string
	}
	for p != nil {
		at, _ := p.Key.(string)
		if !rank.Valid(at) {
			return store.BadCursor(inputField)
		}
		m, err := store.One[move](ctx, tx, store.SQL(`SELECT rank_epoch, old_rank, new_rank,
				EXISTS (SELECT FROM rebalance WHERE project_id = h.project_id AND old_epoch = ?1) AS recorded
			FROM project_head h LEFT JOIN LATERAL (
				SELECT old_rank, new_rank FROM rank_move WHERE project_id = h.project_id AND old_epoch = ?1 AND old_rank <= ?2
				ORDER BY old_rank DESC LIMIT 1) AS m ON true
			WHERE project_id = ?0`, p.Tie, rank.Epoch(at), at))
		switch {
		case err != nil || m == nil || rank.Epoch(at) >= m.RankEpoch:
			return err
		case !m.Recorded:
			return fault.New(fault.CursorExpired, "The cursor is from before a rebalance that ended over a day ago. Load the list again.").At(inputField)
		case m.OldRank == nil:
			return nil
		case *m.OldRank == at:
			p.Key = *m.NewRank
		default:
			p.Key = rank.JustAfter(*m.NewRank)
		}
	}
	return nil
}
