package broker

import (
	"context"
	"errors"
	"time"

	"github.com/docket/docket/store/search"
)

// ErrNoSearchQueue refuses a reindex that no index would get.
var ErrNoSearchQueue = errors.New("the broker has no queue " + SearchQueue + ": set DOCKET_SEARCH_URL to have it declared")

// Reindex publishes every issue and comment of a tenant, or with "" of all, and tells progress of each batch of
// issues. It publishes a batch before it queues the next, so live changes wait behind one batch at most.
func (r *Relay) Reindex(ctx context.Context, tenant string, progress func(issues int)) error {
	if err := r.publisher.Connect(ctx); err != nil {
		return err
	}
	if !r.publisher.session.indexing {
		return ErrNoSearchQueue
	}
	return search.Reindex(ctx, r.DB, tenant, func(issues int) error {
		for {
			busy, err := r.Drain(ctx)
			if err != nil {
				return errors.Join(err, errors.New("the reindex is incomplete: run it again"))
			}
			if !busy {
				progress(issues)
				return nil
			}
			time.Sleep(10 * time.Millisecond) // A server has the turn.
		}
	})
}
