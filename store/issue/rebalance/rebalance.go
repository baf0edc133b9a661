// Package rebalance gives a project's issues short, evenly spaced ranks again, while drags go on.
//
// A rank starts with its epoch, so every rank of a new epoch sorts after all of the old one. A rebalance raises the
// project's epoch and sets a floor in the middle of the new range. Each step then takes the highest old ranks,
//
//	SELECT rank FROM stored_issue WHERE project_id = $1 AND rank < <start of the new epoch> ORDER BY rank DESC LIMIT 100
//
// and gives them new ones from the floor downward. With A, B and C in the old epoch and a batch of two, the first
// step puts C at the floor and B below it, and the second puts A below B. The order is the same after every commit,
// so any server can resume the job, and a drop between the last old rank and the first new one starts from the floor.
//
// Each step also records its old and new ranks in rank_move. A page cursor holds a rank, and Translate finds its
// place in the new epoch by the nearest old rank at or below it:
//
//	SELECT old_rank, new_rank FROM rank_move WHERE project_id = $1 AND old_epoch = $2 AND old_rank <= $3 ORDER BY old_rank DESC LIMIT 1
package rebalance

import (
	"context"
	"time"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/rank"
)

// batchSize is small, since the project's drags wait for each batch.
const batchSize = 100

// Run re-spaces every project that has a long rank, and finishes any rebalance that was cut short.
// Several servers can run it at once.
func Run(ctx context.Context, db *store.DB) error {
	return store.Sweep(ctx, db, store.SQL("SELECT tenant, project_id FROM project_head WHERE rebalance_due OR rank_floor IS NOT NULL"),
		func(ctx context.Context, tx *store.Tx, project store.ID) (bool, error) {
			return Step(ctx, tx, project, batchSize)
		})
}

// Request queues a request that a project be rebalanced.
func Request(tx *store.Tx, project store.ID) {
	tx.Queue(store.SQL("UPDATE project_head SET rebalance_due = true WHERE project_id = ?", project))
}

// Now rebalances a whole project in the caller's transaction.
func Now(ctx context.Context, tx *store.Tx, project store.ID) (err error) {
	Request(tx, project)
	for more := true; more && err == nil; {
		more, err = Step(ctx, tx, project, 5*batchSize)
	}
	return err
}

// progress is how far a project's rebalance has come. RankFloor is empty while none is running.
type progress struct {
	RankEpoch    int
	RankFloor    string
	RebalanceDue bool
}

// Step locks a project and moves its highest ranks of the old epoch into the new one, from the floor
// downward. The order is the same after each step. It reports whether there may be more to do.
func Step(ctx context.Context, tx *store.Tx, project store.ID, batch int) (bool, error) {
	tx.QueueProjectLocks(store.SQL("SELECT ?::uuid", project), new([]store.ID))
	h, err := store.One[progress](ctx, tx, store.SQL(
		"SELECT rank_epoch, coalesce(rank_floor, '') AS rank_floor, rebalance_due FROM project_head WHERE project_id = ?", project))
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
		change.RecordProjects(tx, change.RanksRebalanced, project)
	}
	return finishedAt == nil || h.RebalanceDue, err
}
