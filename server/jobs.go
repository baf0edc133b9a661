package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/docket/docket/store/fault"
)

// job is background work that runs until its context ends. Every server runs every job,
// so a job that must not run twice at once takes a lock in the database.
type job func(ctx context.Context) error

const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = 5 * time.Second
)

// addJob has work run once the server has started, and run again whenever it fails.
func (s *Server) addJob(name string, work job) { s.jobs[name] = work }

// every makes a job of a round of work, which runs at once and then after each pause.
func every(pause time.Duration, round func(context.Context) error) job {
	return func(ctx context.Context) error {
		for {
			if err := round(ctx); err != nil || !sleep(ctx, pause) {
				return err
			}
		}
	}
}

func (s *Server) startJobs(ctx context.Context) error {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for name, work := range s.jobs {
		running.Go(func() { work.keepRunning(ctx, name) })
	}
	s.onClose(func() error { stop(); running.Wait(); return nil })
	return nil
}

func (j job) keepRunning(ctx context.Context, name string) {
	for pause := firstRetry; ; pause = min(2*pause, lastRetry) {
		started := time.Now()
		err := j.run(ctx)
		if err == nil || ctx.Err() != nil {
			return
		}
		if time.Since(started) > lastRetry {
			pause = firstRetry
		}
		// A fault's message is written for clients. An operator needs what lies behind it.
		if f, ok := errors.AsType[*fault.Error](err); ok && f.Code == fault.Unavailable && f.Cause != nil {
			err = f.Cause
		}
		slog.ErrorContext(ctx, "a background job failed, and will run again", "job", name, "error", err)
		if !sleep(ctx, pause) {
			return
		}
	}
}

// run keeps one job's panic from taking the API down with it.
func (j job) run(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return j(ctx)
}

// sleep reports whether the whole pause passed before ctx ended.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}
