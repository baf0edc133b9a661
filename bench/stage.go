package main

import (
	"context"
	"fmt"
	"time"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/bench/seed"
	"github.com/docket/docket/store/access"
)

// The projects of those who stand by: in another tenant, and in another space of the heavy caller's tenant.
var (
	otherTenant = project{tenant: "globex", key: "OTHER", size: 2000}
	otherSpace  = project{tenant: mainTenant, key: "APART", size: 2000, apart: true}
)

// crowded returns a uniform project of a size, with both neighbours.
func crowded(size int) dataset {
	return dataset{name: fmt.Sprint("uniform", size), projects: []project{{tenant: mainTenant, key: "ALL", size: size, uniform: true}, otherTenant, otherSpace}}
}

// strain is a heavy job, which each build does once, on a fresh server with default settings and a fresh copy of the data.
type strain struct {
	data dataset
	// limit is when the heavy caller hangs up.
	limit time.Duration
	// bystander is the project in which someone else works meanwhile, if anyone does.
	bystander *project
	// prepare makes what the job needs, and returns the job. It has a server of its own, whose memory does not count.
	prepare func(context.Context, *stage) (job, error)
}

// job is what the heavy caller does. It counts its outcomes on the stage.
type job func(context.Context) error

// stage is where a strain runs.
type stage struct {
	*rig
	*site
	outcomes
	of     project
	target *seed.Project
	// flags are for a job that needs another service configured.
	flags []string
}

// heavy returns the server as the heavy caller reaches it.
func (s *stage) heavy(role access.Role) load.Endpoint { return s.user(s.docket, s.of, "heavy", role) }

// sides runs the strain on each build.
func (st strain) sides(ctx context.Context, r *rig) (result report.Result, err error) {
	result.Name = r.scenario
	result.Sides, err = each(r.builds, func(b build) (report.Side, error) { return st.run(ctx, r, b) })
	return result, err
}

func (st strain) run(ctx context.Context, r *rig, b build) (side report.Side, err error) {
	const database, leastWatched = "strained", time.Second
	opened := len(r.closers)
	defer r.closeTo(opened)
	r.onClose(func() { _ = r.dropDatabase(context.WithoutCancel(ctx), database) }) // The next copy would report a failure.
	if err := r.freshCopy(ctx, b, st.data, database); err != nil {
		return side, err
	}
	s := &stage{rig: r, of: st.data.projects[0]}
	if s.site, err = r.serve(ctx, b, "preparing", database); err != nil {
		return side, err
	}
	if s.target, err = r.project(ctx, s.site, s.of); err != nil {
		return side, err
	}
	heavy, err := st.prepare(ctx, s)
	if err != nil {
		return side, err
	}
	s.docket.stop()
	if s.site, err = r.serveAsIs(ctx, b, "strained", database, s.flags...); err != nil {
		return side, err
	}
	r.onClose(func() { _ = s.docket.Kill() }) // It would wait for work that nobody wants any more.

	leave := func(*report.Strain) {}
	if st.bystander != nil {
		if leave, err = s.standBy(ctx, *st.bystander); err != nil {
			return side, fmt.Errorf("the bystander: %w", err)
		}
	}
	peaks, start := r.watchMemory(ctx, s.docket, database), time.Now()
	limited, hangUp := context.WithTimeout(ctx, st.limit)
	err = heavy(limited)
	took := time.Since(start)
	hangUp()
	time.Sleep(leastWatched - took)
	side = peaks(b.name, took)
	leave(side.Strain)
	side.Strain.Outcome = report.Tally(s.counts)
	if side.Strain.Stopped {
		return side, nil
	}
	return side, err
}
