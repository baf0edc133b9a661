package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/bench/seed"
	"github.com/docket/docket/store/access"
)

// stopwatch times one site's single requests, each under a name, for operations that have to come in an order.
type stopwatch struct {
	*site
	conn    *load.Conn
	project *seed.Project
	results []report.Result
	times   map[string][]time.Duration
}

func (r *rig) stopwatches(ctx context.Context) ([]*stopwatch, error) {
	return each(r.sites, func(s *site) (w *stopwatch, err error) {
		w = &stopwatch{site: s, times: map[string][]time.Duration{}}
		if w.conn, err = r.as(s.docket, mainTenant, access.Admin).Dial(ctx); err != nil {
			return nil, err
		}
		r.onClose(w.conn.Close)
		w.project, err = r.project(ctx, s, big)
		return w, err
	})
}

func (w *stopwatch) time(name string, request load.Request, fields []string) ([]byte, error) {
	start := time.Now()
	body, err := w.conn.Do(request)
	if err != nil {
		return body, fmt.Errorf("%s: %w", name, err)
	}
	if _, seen := w.times[name]; !seen {
		w.results = append(w.results, report.Result{Name: name, Fields: fields})
	}
	w.times[name] = append(w.times[name], time.Since(start))
	return body, nil
}

// laps has the sites take turns at a series of timed requests: once to warm up, and then so many times for each round.
func (r *rig) laps(ctx context.Context, perRound int, lap func(*stopwatch) error) ([]report.Result, error) {
	watches, err := r.stopwatches(ctx)
	if err != nil {
		return nil, err
	}
	for n := range 1 + perRound*r.Rounds {
		for turn := range watches {
			w := watches[(n+turn)%len(watches)]
			if err := lap(w); err != nil {
				return nil, fmt.Errorf("%s: %w", w.name, err)
			}
			if n == 0 {
				for name := range w.times {
					w.times[name] = nil
				}
			}
		}
	}
	var results []report.Result
	for _, result := range watches[0].results {
		for _, w := range watches {
			if times := w.times[result.Name]; len(times) > 0 {
				result.Sides = append(result.Sides, report.Summarize(w.name, 1, roundsOf(times, r.Rounds)...))
			}
		}
		r.judge(&result)
		results = append(results, result)
	}
	return results, nil
}

// roundsOf takes each round's rate from its median, since one pause would decide the mean of a few short requests.
func roundsOf(times []time.Duration, rounds int) (samples []load.Sample) {
	for round := range slices.Chunk(times, max(len(times)/rounds, 1)) {
		slices.Sort(round)
		samples = append(samples, load.Sample{Rate: 1 / round[len(round)/2].Seconds(), Latencies: round})
	}
	return samples
}
