package attachment

import (
	"context"
	"sync"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fair"
)

// largeUploads is how many files of several chunks a server stores at once, one for each tenant. Every commit waits for
// the write-ahead log before it, so more would slow all other writes and store the files no sooner.
const largeUploads = 2

type uploads struct {
	once  sync.Once
	turns *fair.Scheduler
}

// AwaitTurn waits until the actor may store the input's file. Call it before Create's transaction begins, and done
// after it ends. done may be called again.
func AwaitTurn(ctx context.Context, db *store.DB, actor *access.Actor, in CreateInput) (done func(), err error) {
	if in.File.Size <= ChunkSize {
		return func() {}, nil
	}
	u := store.Local[uploads](db)
	u.once.Do(func() { u.turns = fair.New(largeUploads) })
	if done, err = u.turns.Acquire(ctx, store.PartyOf(actor)); err != nil {
		return nil, err
	}
	return sync.OnceFunc(done), nil
}
