package loader

import (
	"context"
	"fmt"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/graph-gophers/dataloader/v7"
)

// Fetch returns a value for each key, in the keys' order.
type Fetch[K comparable, V any] func(ctx context.Context, keys []K) ([]V, error)

// Loader is the dataloader of one relation, for one response.
type Loader[K comparable, V any] struct {
	barrier *barrier
	fetch   Fetch[K, V]
	isNull  func(K) bool // optional

	// The barrier's lock guards the rest.
	batched *dataloader.Loader[K, V]
	cache   *dataloader.InMemoryCache[K, V]
	queued  []*call[K, V]
}

// call is one call of Load. It gets its thunks when the batch starts.
type call[K comparable, V any] struct {
	keys   []K
	thunks []dataloader.Thunk[V]
}

// Load returns the value of each key. Those not yet loaded join the keys of the other root fields in one statement.
func (l *Loader[K, V]) Load(ctx context.Context, keys []K) ([]V, error) {
	c := &call[K, V]{keys, make([]dataloader.Thunk[V], len(keys))}
	l.barrier.wait(ctx, func() { l.queued = append(l.queued, c) }, func() { l.dispatch(ctx) })

	values := make([]V, len(keys))
	for i, thunk := range c.thunks {
		if thunk != nil {
			var err error
			if values[i], err = thunk(); err != nil {
				return nil, err
			}
		}
	}
	return values, nil
}

// dispatch starts one batch for all the queued calls. A dataloader has no flush, but it starts a batch as soon
// as that is full, so its capacity is set to the number of keys that it has not seen.
func (l *Loader[K, V]) dispatch(ctx context.Context) {
	if len(l.queued) == 0 {
		return
	}
	if l.batched == nil {
		l.cache = dataloader.NewCache[K, V]()
		l.batched = dataloader.NewBatchedLoader(l.batch, dataloader.WithCache[K, V](l.cache), dataloader.WithWait[K, V](time.Hour))
	}
	unseen := make(map[K]struct{}, len(l.queued[0].keys))
	l.eachKey(func(key K, _ *dataloader.Thunk[V]) {
		if _, seen := l.cache.Get(ctx, key); !seen {
			unseen[key] = struct{}{}
		}
	})
	dataloader.WithBatchCapacity[K, V](len(unseen))(l.batched)
	dataloader.WithInputCapacity[K, V](len(unseen))(l.batched)
	l.eachKey(func(key K, thunk *dataloader.Thunk[V]) { *thunk = l.batched.Load(ctx, key) })
	l.queued = nil
}

func (l *Loader[K, V]) eachKey(visit func(K, *dataloader.Thunk[V])) {
	for _, c := range l.queued {
		for i, key := range c.keys {
			if l.isNull == nil || !l.isNull(key) {
				visit(key, &c.thunks[i])
			}
		}
	}
}

func (l *Loader[K, V]) batch(ctx context.Context, keys []K) []*dataloader.Result[V] {
	values, err := l.recovering(ctx, keys)
	results, block := make([]*dataloader.Result[V], len(keys)), make([]dataloader.Result[V], len(keys))
	for i := range keys {
		if results[i], block[i].Error = &block[i], err; err == nil {
			block[i].Data = values[i]
		}
	}
	return results
}

// recovering hands a panic in fetch to the server's handler. The library would evict the batch's keys instead,
// perhaps while dispatch is counting them.
func (l *Loader[K, V]) recovering(ctx context.Context, keys []K) (values []V, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = graphql.Recover(ctx, cause)
		}
	}()
	if values, err = l.fetch(ctx, keys); err == nil && len(values) != len(keys) {
		err = fmt.Errorf("a loader returned %d values for %d keys", len(values), len(keys))
	}
	return values, err
}
