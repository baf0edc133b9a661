package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/docket/docket/store/access"
)

const (
	// sweepers is how many projects a sweep works on at once. Most of them wait for a connection or a lock.
	sweepers = 32
	// lookAgain is how often a sweep that is still busy looks for more work.
	lookAgain = 500 * time.Millisecond
	// retryAfter is how long such a sweep leaves a project alone after a failure.
	retryAfter = 5 * time.Second
)

// due is a project that a background job has work in.
type due struct {
	Tenant    string
	ProjectID ID
}

// Step does a part of a job's work in a project, and reports whether there is more.
type Step func(ctx context.Context, tx *Tx, project ID) (more bool, err error)

// Sweep runs a background job in every project that find selects, as the columns tenant and project_id.
// It repeats step, each time in a transaction of its own, until the project is done.
//
// Projects are independent: one that fails, or waits for its lock, holds up no other. Sweep returns once all have
// ended, with the errors of those that failed.
func Sweep(ctx context.Context, db *DB, find Query, step Step) error {
	type outcome struct {
		due
		err error
	}
	var (
		waiting   []due
		running   = map[due]bool{}
		notBefore = map[due]time.Time{}
		failures  = map[due]error{}
		ended     = make(chan outcome)
	)
	look := func() {
		found, err := AcrossTenants(ctx, db, func(tx *Tx) ([]*due, error) { return All[due](ctx, tx, find) })
		waiting = Filter(Map(found, Deref), func(d due) bool { return !running[d] && time.Now().After(notBefore[d]) })
		failures[due{}] = err
	}
	ticker := time.NewTicker(lookAgain)
	defer ticker.Stop()
	for look(); len(waiting)+len(running) > 0; {
		for ; len(waiting) > 0 && len(running) < sweepers; waiting = waiting[1:] {
			d := waiting[0]
			running[d] = true
			go func() { ended <- outcome{d, d.finish(ctx, db, step)} }()
		}
		select {
		case o := <-ended:
			delete(running, o.due)
			if failures[o.due] = o.err; o.err != nil {
				notBefore[o.due] = time.Now().Add(retryAfter)
			}
		case <-ticker.C:
			if len(waiting) == 0 {
				look()
			}
		}
	}
	return errors.Join(slices.Collect(maps.Values(failures))...)
}

func (d due) finish(ctx context.Context, db *DB, step Step) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
		if err != nil {
			err = fmt.Errorf("project %s of tenant %q: %w", d.ProjectID, d.Tenant, err)
		}
	}()
	for more := true; more && err == nil; {
		started, contended := time.Now(), false
		more, err = Write(ctx, db, access.System(d.Tenant), func(tx *Tx) (bool, error) {
			tx.AfterCommit(func() { contended = tx.contended })
			return step(ctx, tx, d.ProjectID)
		})
		// A step is as long as many drags, so taking turns with them would leave them a small part of the lock.
		if more && contended {
			select {
			case <-time.After(min(2*time.Since(started), lookAgain)):
			case <-ctx.Done():
			}
		}
	}
	return err
}
