package store

import (
	"context"
	"errors"
	"time"
)

// ErrTimedOut is the cause of a context that WithTimeLimit ended.
var ErrTimedOut = errors.New("the time limit passed")

type timeLimit struct {
	timer  *time.Timer
	length time.Duration
}

type timeLimitKey struct{}

// WithTimeLimit returns a context that is cancelled after a time. Unlike a deadline, a large write can lift it.
func WithTimeLimit(ctx context.Context, length time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	limit := &timeLimit{time.AfterFunc(length, func() { cancel(ErrTimedOut) }), length}
	return context.WithValue(ctx, timeLimitKey{}, limit), func() { limit.timer.Stop(); cancel(nil) }
}

// LiftTimeLimits frees the statements queued from now on, and the commit, from the request's time limit and from
// statement_timeout. It is for a write that has its locks and has found that it is large. A client that goes away
// still cancels it. The request's time limit starts afresh when the transaction ends.
func (tx *Tx) LiftTimeLimits(ctx context.Context) {
	tx.Queue(SQL("SET LOCAL statement_timeout = 0"))
	if limit, ok := ctx.Value(timeLimitKey{}).(*timeLimit); ok && limit.timer.Stop() {
		tx.onClose = append(tx.onClose, func() { limit.timer.Reset(limit.length) })
	}
}
