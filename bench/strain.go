package main

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
)

func strains() []scenario {
	return []scenario{{"strain/neighbour", neighbour}, {"strain/rebalance", rebalance}}
}

// neighbour compares board reads alone with those made while as many clients drag in another tenant.
func neighbour(ctx context.Context, r *rig) ([]report.Result, error) {
	readers, err := r.onEachSite(ctx, big, r.reading(wholeBoard.docket))
	if err != nil {
		return nil, err
	}
	draggers, err := r.onEachSite(ctx, foreign, r.drags)
	if err != nil {
		return nil, err
	}
	alone, dragged := readers[0], make([]load.Sample, len(readers))
	for n, reader := range readers {
		readers[n].round = func(ctx context.Context, length time.Duration) (load.Sample, error) {
			failed := make(chan error)
			go func() {
				var err error
				dragged[n], err = draggers[n].For(ctx, length)
				failed <- err
			}()
			sample, err := reader.For(ctx, length)
			return sample, errors.Join(err, <-failed)
		}
	}
	readers[0].name, alone.name = "beside drags", "alone"
	results, err := r.compare(ctx, 2, append(readers, alone),
		report.Target{Metric: report.Rate, Against: alone.name}, report.Target{Metric: report.P99, Against: alone.name})
	if results != nil {
		results[0].Note = fmt.Sprintf("the other tenant made %.0f drags a second", dragged[0].Rate)
		for n, earlier := range r.builds[1:] {
			results[0].Note += fmt.Sprintf(", and %.0f on %s", dragged[n+1].Rate, earlier.name)
		}
	}
	return results, err
}

// rebalance drags through one whole rebalance of the big project, between two usual rounds. The builds do so one after the other.
func rebalance(ctx context.Context, r *rig) ([]report.Result, error) {
	draggers, err := r.onEachSite(ctx, big, r.drags)
	if err != nil {
		return nil, err
	}
	result := report.Result{Name: r.scenario}
	for n, drags := range draggers {
		if _, err := drags.For(ctx, r.Round); err != nil {
			return nil, err
		}
		before, err := drags.For(ctx, headline*r.Round)
		if err != nil {
			return nil, err
		}
		during, err := r.sites[n].whileRebalancing(ctx, big, drags.Load)
		if err != nil {
			return nil, fmt.Errorf("%s, during the rebalance: %w", drags.name, err)
		}
		took := float64(len(during.Latencies)) / during.Rate
		if n > 0 {
			result.Sides = append(result.Sides, report.Summarize(drags.name, r.Clients, during))
			result.Note += fmt.Sprintf("; %s took %.1f s", drags.name, took)
			continue
		}
		after, err := drags.For(ctx, headline*r.Round)
		if err != nil {
			return nil, err
		}
		result.Sides = []report.Side{report.Summarize("rebalancing", r.Clients, during), report.Summarize("usual", r.Clients, before, after)}
		result.Note = fmt.Sprintf("it took %.1f s, and none of %d drags failed", took, len(during.Latencies))
	}
	r.judge(&result, report.Target{Metric: report.P99, Against: "usual", Goal: 5})
	return []report.Result{result}, nil
}

// whileRebalancing asks for a project's rebalance, and runs a load from its start to its end.
func (s *site) whileRebalancing(ctx context.Context, of project, l load.Load) (load.Sample, error) {
	const head = "project_id = (SELECT id FROM docket.project WHERE tenant = $1 AND key = $2)"
	await := func(condition string) error {
		return until(ctx, 2*time.Minute, func() (holds bool, err error) {
			return holds, s.owner.QueryRow(ctx, "SELECT "+condition+" FROM docket.project_head WHERE "+head, of.tenant, of.key).Scan(&holds)
		})
	}
	if _, err := s.owner.Exec(ctx, "UPDATE docket.project_head SET rebalance_due = true WHERE "+head, of.tenant, of.key); err != nil {
		return load.Sample{}, err
	}
	if err := await("NOT rebalance_due"); err != nil {
		return load.Sample{}, err
	}
	var over atomic.Bool
	ended := make(chan error, 1)
	go func() {
		ended <- await("rank_floor IS NULL")
		over.Store(true)
	}()
	during, err := l.While(ctx, func() bool { return !over.Load() })
	return during, errors.Join(err, <-ended)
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
