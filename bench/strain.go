package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/issue"
)

func strains() []scenario {
	return []scenario{
		{"strain/neighbour", neighbour},
		{"strain/rebalance", rebalance},
		scale("first-page", page("rank", "RANK", "first").docket),
		scale("last-page", page("rank", "RANK", "last").docket),
		scale("issue", oneIssue.docket),
		scale("drag", ""),
	}
}

// scale compares a query, or with none a drag, in the huge project and the small one. Each is alone in a database.
func scale(name, query string) scenario {
	return scenario{"scale/" + name, func(ctx context.Context, r *rig) ([]report.Result, error) {
		defer r.closeTo(len(r.closers))
		var contenders []contender
		for _, side := range []struct {
			name string
			project
		}{{"1,000,000 issues", huge}, {"1,000 issues", small}} {
			// The huge one is too large to copy for each run, so both keep their drags.
			database, err := r.seeded(ctx, strings.ToLower(side.key), side.project)
			if err != nil {
				return nil, err
			}
			s, err := r.serve(ctx, side.key, database)
			if err != nil {
				return nil, err
			}
			p, err := r.project(ctx, s, side.project)
			if err != nil {
				return nil, err
			}
			next := requests(query, p, side.size)
			if query == "" {
				d, err := r.dragger(ctx, s, side.project)
				if err != nil {
					return nil, err
				}
				next = d.next
			}
			contenders = append(contenders, r.caller(side.name, mainTenant, next, s.docket))
		}
		return r.compare(ctx, 2, contenders, report.Target{Metric: report.P50, Against: contenders[1].name, Goal: 1.5})
	}}
}

// neighbour compares board reads alone with those made while as many clients drag in another tenant.
func neighbour(ctx context.Context, r *rig) ([]report.Result, error) {
	p, err := r.project(ctx, r.site, big)
	if err != nil {
		return nil, err
	}
	d, err := r.dragger(ctx, r.site, foreign)
	if err != nil {
		return nil, err
	}
	alone := r.caller("alone", mainTenant, requests(wholeBoard.docket, p, big.size), r.docket)
	drags, beside := r.caller("", foreign.tenant, d.next, r.docket), alone
	var dragged load.Sample
	beside.name, beside.round = "beside drags", func(ctx context.Context, length time.Duration) (load.Sample, error) {
		failed := make(chan error)
		go func() {
			var err error
			dragged, err = drags.For(ctx, length)
			failed <- err
		}()
		sample, err := alone.For(ctx, length)
		return sample, errors.Join(err, <-failed)
	}
	results, err := r.compare(ctx, 2, []contender{beside, alone},
		report.Target{Metric: report.Rate, Against: alone.name}, report.Target{Metric: report.P99, Against: alone.name})
	if results != nil {
		results[0].Note = fmt.Sprintf("the other tenant made %.0f drags a second", dragged.Rate)
	}
	return results, err
}

// rebalance drags through one whole rebalance of the big project, between two usual rounds.
func rebalance(ctx context.Context, r *rig) ([]report.Result, error) {
	const patience = 2 * time.Minute
	d, err := r.dragger(ctx, r.site, big)
	if err != nil {
		return nil, err
	}
	drags := r.caller(docket, mainTenant, d.next, r.docket)
	if _, err := drags.For(ctx, r.Round); err != nil {
		return nil, err
	}
	before, err := drags.For(ctx, headline*r.Round)
	if err != nil {
		return nil, err
	}
	if _, err := store.Write(ctx, r.db, access.System(mainTenant), func(tx *store.Tx) (bool, error) {
		issue.RequestRebalance(tx, d.project.ID)
		return true, nil
	}); err != nil {
		return nil, err
	}
	await := func(condition string, limit time.Duration) error {
		return until(ctx, limit, func() (holds bool, err error) {
			return holds, r.owner.QueryRow(ctx, "SELECT "+condition+" FROM docket.project_head WHERE project_id = $1", d.project.ID).Scan(&holds)
		})
	}
	if err := await("NOT rebalance_due", patience); err != nil {
		return nil, err
	}
	var over atomic.Bool
	start, ended := time.Now(), make(chan error, 1)
	go func() {
		ended <- await("rank_floor IS NULL", patience)
		over.Store(true)
	}()
	during, err := drags.While(ctx, func() bool { return !over.Load() })
	if err := errors.Join(err, <-ended); err != nil {
		return nil, fmt.Errorf("during the rebalance: %w", err)
	}
	note := fmt.Sprintf("it took %.1f s, and none of %d drags failed", time.Since(start).Seconds(), len(during.Latencies))
	after, err := drags.For(ctx, headline*r.Round)
	if err != nil {
		return nil, err
	}
	result := report.Result{Name: r.scenario, Note: note,
		Sides: []report.Side{report.Summarize("rebalancing", r.Clients, during), report.Summarize("usual", r.Clients, before, after)}}
	result.Judge(report.Target{Metric: report.P99, Against: "usual", Goal: 5})
	return []report.Result{result}, nil
}

// until waits for a condition.
func until(ctx context.Context, limit time.Duration, holds func() (bool, error)) error {
	for end := time.Now().Add(limit); time.Now().Before(end) && ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if done, err := holds(); done || err != nil {
			return err
		}
	}
	return fmt.Errorf("still waiting after %s", limit)
}
