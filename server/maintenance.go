package server

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/docket/docket/store/idempotency"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/rebalance"
)

// Maintenance says how long things are kept.
type Maintenance struct {
	TrashRetention time.Duration `default:"720h" help:"How long a deleted issue can be restored. 0 keeps it for good."`
}

func (s *Server) maintain(context.Context) error {
	retention := s.cfg.TrashRetention
	if retention < 0 {
		return errors.New("DOCKET_TRASH_RETENTION must not be negative")
	}
	s.addJob("rebalance", every(500*time.Millisecond, func(ctx context.Context) error { return rebalance.Run(ctx, s.db) }))
	s.addJob("forget old ranks", every(time.Hour, func(ctx context.Context) error { return rebalance.ForgetOldRanks(ctx, s.db, time.Now()) }))
	s.addJob("forget idempotency keys", every(time.Minute, func(ctx context.Context) error { return idempotency.Prune(ctx, s.db) }))
	if retention > 0 {
		s.addJob("purge", every(min(max(retention/2, time.Second), time.Minute), func(ctx context.Context) error {
			purged, err := issue.Purge(ctx, s.db, time.Now().Add(-retention))
			if purged > 0 {
				slog.InfoContext(ctx, "purged the trash", "issues", purged)
			}
			return err
		}))
	}
	return nil
}
