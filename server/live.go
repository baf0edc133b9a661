package server

import (
	"context"
	"time"

	"github.com/docket/docket/store/change"
)

func (s *Server) keepBoardsLive(context.Context) error {
	s.api.Streams.Shutdown = s.streams.Done()
	s.addJob("prune changes", every(time.Hour, func(ctx context.Context) error {
		return change.Prune(ctx, s.db, time.Now().Add(-change.Retention))
	}))
	return nil
}
