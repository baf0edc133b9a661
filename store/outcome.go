package store

import (
	"context"
	"sync/atomic"
)

type outcomeKey struct{}

// TrackOutcome returns a context for one mutation, which remembers whether that may have taken effect.
func TrackOutcome(ctx context.Context) context.Context {
	return context.WithValue(ctx, outcomeKey{}, new(atomic.Bool))
}

// MarkMaybeApplied records that the context's mutation has taken effect, or that nobody can tell.
func MarkMaybeApplied(ctx context.Context) {
	if applied, ok := ctx.Value(outcomeKey{}).(*atomic.Bool); ok {
		applied.Store(true)
	}
}

// MaybeApplied reports whether MarkMaybeApplied was called for the context's mutation.
func MaybeApplied(ctx context.Context) bool {
	applied, ok := ctx.Value(outcomeKey{}).(*atomic.Bool)
	return ok && applied.Load()
}
