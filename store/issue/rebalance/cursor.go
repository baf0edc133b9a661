package rebalance

import (
	"context"
	"time"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/rank"
)

// cursorLife is how long after a rebalance the cursors from before it stay valid.
const cursorLife = 24 * time.Hour

// ForgetOldRanks drops what translates cursors through rebalances that ended more than a day before now.
func ForgetOldRanks(ctx context.Context, db *store.DB, now time.Time) error {
	_, err := store.AcrossTenants(ctx, db, func(tx *store.Tx) (any, error) {
		return nil, tx.Exec(ctx, store.SQL("DELETE FROM rebalance WHERE finished_at < ?", now.Add(-cursorLife)))
	})
	return err
}

// Translate moves a cursor's position through the rebalances since it was made. It follows the position and
// not the issue that stood there, which may have been dragged away.
func Translate(ctx context.Context, tx *store.Tx, inputField string, p *store.Position) error {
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
