// Package loader holds what the resolvers of one answer share: a read-only transaction, and a dataloader for each relation.
package loader

import (
	"context"
	"sync"
	"time"

	"github.com/graph-gophers/dataloader/v7"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/attachment"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/link"
)

// Loaders read the database as of one instant, and each key once.
type Loaders struct {
	Tx *store.Tx
	// Shared holds what one root field has read for the others.
	Shared sync.Map

	Issues       Loader[*issue.Issue]
	Descriptions Loader[*string]
	Values       Loader[[]*field.Value]
	Links        Loader[[]*link.End]
	Attachments  Loader[[]*attachment.Attachment]
}

type contextKey struct{}

// With answers a context that carries fresh loaders on a transaction.
func With(ctx context.Context, tx *store.Tx) context.Context {
	return context.WithValue(ctx, contextKey{}, &Loaders{
		Tx:           tx,
		Issues:       Loader[*issue.Issue]{tx: tx, fetch: store.ByID[issue.Issue]},
		Descriptions: Loader[*string]{tx: tx, fetch: issue.Descriptions},
		Values:       Loader[[]*field.Value]{tx: tx, fetch: field.Load},
		Links:        Loader[[]*link.End]{tx: tx, fetch: link.Load},
		Attachments:  Loader[[]*attachment.Attachment]{tx: tx, fetch: attachment.Load},
	})
}

// For answers the context's loaders.
func For(ctx context.Context) *Loaders {
	loaders, _ := ctx.Value(contextKey{}).(*Loaders)
	return loaders
}

// Loader loads one relation by id.
type Loader[V any] struct {
	tx    *store.Tx
	fetch func(context.Context, *store.Tx, []store.ID) ([]V, error)

	mu    sync.Mutex
	cache *dataloader.InMemoryCache[store.ID, V]
}

// Load answers the value for each id, in at most one statement. A zero id has the zero value.
func (l *Loader[V]) Load(ctx context.Context, ids []store.ID) ([]V, error) {
	values := make([]V, len(ids))
	for i, thunk := range l.thunks(ctx, ids) {
		if thunk != nil {
			var err error
			if values[i], err = thunk(); err != nil {
				return nil, err
			}
		}
	}
	return values, nil
}

// thunks starts one batch for the ids that are new. A resolver has all the keys of its level, so there is
// nothing to wait for: a dataloader whose capacity is their number fires as it gets the last of them.
func (l *Loader[V]) thunks(ctx context.Context, ids []store.ID) []dataloader.Thunk[V] {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.cache == nil {
		l.cache = dataloader.NewCache[store.ID, V]()
	}
	fresh := len(store.Unique(store.Filter(ids, func(id store.ID) bool {
		_, cached := l.cache.Get(ctx, id)
		return !cached && !id.IsZero()
	})))
	batch := dataloader.NewBatchedLoader(l.batch,
		dataloader.WithCache[store.ID, V](l.cache), dataloader.WithWait[store.ID, V](time.Hour),
		dataloader.WithBatchCapacity[store.ID, V](fresh), dataloader.WithInputCapacity[store.ID, V](fresh))
	return store.Map(ids, func(id store.ID) dataloader.Thunk[V] {
		if id.IsZero() {
			return nil
		}
		return batch.Load(ctx, id)
	})
}

func (l *Loader[V]) batch(ctx context.Context, ids []store.ID) []*dataloader.Result[V] {
	values, err := l.fetch(ctx, l.tx, ids)
	results, block := make([]*dataloader.Result[V], len(ids)), make([]dataloader.Result[V], len(ids))
	for i := range ids {
		if results[i], block[i].Error = &block[i], err; err == nil {
			block[i].Data = values[i]
		}
	}
	return results
}
