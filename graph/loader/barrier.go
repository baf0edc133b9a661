package loader

import (
	"context"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// barrier holds back the loaders' batches until no root field can add a key to them.
type barrier struct {
	mu      sync.Mutex
	running int      // root fields that are neither waiting nor done
	waiting []func() // starts the batch of each one that waits
	opened  chan struct{}
}

// wait calls enqueue, and returns once dispatch has been called. Both run under the lock.
func (b *barrier) wait(ctx context.Context, enqueue, dispatch func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	enqueue()
	b.waiting = append(b.waiting, dispatch)
	if b.running--; b.running <= 0 {
		b.open()
		return
	}
	if b.opened == nil {
		b.opened = make(chan struct{})
	}
	opened := b.opened
	b.mu.Unlock()
	select {
	case <-opened:
	case <-ctx.Done():
	}
	b.mu.Lock()
	if b.opened == opened { // The request has ended, so the batches fail at once.
		b.open()
	}
}

func (b *barrier) leave() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running--; b.running <= 0 {
		b.open()
	}
}

func (b *barrier) open() {
	for _, dispatch := range b.waiting {
		dispatch()
	}
	if b.opened != nil {
		close(b.opened)
	}
	b.running += len(b.waiting)
	b.waiting, b.opened = nil, nil
}

// TrackRootField is a graphql.RootFieldMiddleware that tells the loaders how many root fields to wait for.
// Register it before any that may skip a field.
func TrackRootField(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	op := graphql.GetOperationContext(ctx)
	if op.Operation.Operation != ast.Query { // A mutation's fields run in turn, each with loaders of its own.
		return next(ctx)
	}
	l := For(ctx)
	l.counted.Do(func() {
		l.rootFields = countRootFields(op)
		l.barrier.running = l.rootFields
	})
	defer l.barrier.leave()
	return next(ctx)
}

func countRootFields(op *graphql.OperationContext) (n int) {
	for _, field := range graphql.CollectFields(op, op.Operation.SelectionSet, queryType) {
		if field.Name != "__typename" { // gqlgen writes it with no middleware.
			n++
		}
	}
	return n
}

var queryType = []string{"Query"}
