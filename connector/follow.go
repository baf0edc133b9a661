package connector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/ledger"
)

const (
	// maxReads bounds the projects that one server reads at a time.
	maxReads = 32
	// A read waits out a rate limit of up to longestPause, so that a sweep longer than one window's allowance still ends.
	// After a longer one it starts over, and holds no place meanwhile.
	longestPause = 2 * time.Minute
)

// Follow reads the bound projects of all tenants as they fall due, until ctx ends. Every server runs it.
func (c *Connector) Follow(ctx context.Context) error {
	stop, err := c.observeHealth()
	if err != nil {
		return err
	}
	defer stop()
	var (
		reads   sync.WaitGroup
		reading atomic.Int32
	)
	defer reads.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for {
		leases, err := ledger.LeaseDue(ctx, c.db, c.config.Poll, maxReads-int(reading.Load()))
		if err != nil {
			return err
		}
		for _, lease := range leases {
			reading.Add(1)
			reads.Go(func() {
				c.follow(ctx, lease)
				reading.Add(-1)
				c.wake() // More may be due than there was room for.
			})
		}
		select {
		case <-ctx.Done():
			return nil
		case <-c.woken:
		case <-time.After(c.tick()):
		}
	}
}

// tick is how often a server looks for due followers, and the least time between two reads however many webhooks come.
func (c *Connector) tick() time.Duration { return min(c.config.Poll, time.Second) }

// follow makes one read under a lease, and gives the lease up.
func (c *Connector) follow(ctx context.Context, lease *ledger.Lease) {
	actor := access.System(lease.Tenant)
	reading, stop := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for sleep(reading, ledger.LeaseTTL/3) == nil {
			if err := c.write(reading, actor, func(tx *store.Tx) error { return lease.Hold(reading, tx) }); err != nil {
				stop(ledger.ErrLeaseLost)
			}
		}
	})
	failure := c.readSafely(reading, actor, lease)
	interrupted := reading.Err() != nil || errors.Is(failure, ledger.ErrLeaseLost)
	stop(nil)
	renewing.Wait()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	// Where this fails, the lease runs out by itself.
	_ = c.write(ctx, actor, func(tx *store.Tx) error {
		switch {
		case interrupted:
			ledger.Wake(tx, lease.WorkspaceID, false)
		case failure != nil:
			lease.Report(tx, describe(ctx, lease, failure))
		}
		lease.Release(tx, max(tracker.RetryAfter(failure), c.tick()))
		return nil
	})
}

// readSafely keeps a panic over one tracker's answer from ending the server.
func (c *Connector) readSafely(ctx context.Context, actor *access.Actor, lease *ledger.Lease) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	s, err := store.Read(ctx, c.db, actor, func(tx *store.Tx) (*session, error) {
		w, err := ledger.ByID(ctx, tx, lease.WorkspaceID)
		if err != nil {
			return nil, err
		}
		if !w.Bound() || !w.Enabled {
			return nil, ledger.ErrLeaseLost
		}
		return c.newSession(ctx, tx, w)
	})
	if err != nil {
		return err
	}
	r := &read{session: s, lease: lease, listed: map[string]bool{}}
	s.pause = r.waitOut
	return r.run(ctx)
}

// describe returns what trackerStatus shows of a failure. A tracker's own words stay out of the log.
func describe(ctx context.Context, lease *ledger.Lease, failure error) string {
	log := slog.With("tenant", lease.Tenant, "workspace", lease.WorkspaceID.String())
	if known, ok := errors.AsType[*fault.Error](failure); ok {
		log.WarnContext(ctx, "a follower could not read its project", "code", known.Code)
		return known.Message
	}
	log.ErrorContext(ctx, "a follower failed", "error", failure)
	return "The read failed inside this server. Its log has the cause."
}
