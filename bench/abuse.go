package main

import (
	"context"
	"time"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/store/access"
)

// abuses are ways in which one caller could exhaust a server's memory, or stall its other callers.
func abuses() []scenario {
	const brief, patient = 3 * time.Second, 8 * time.Second
	abuse := func(name string, limit time.Duration, prepare func(context.Context, *stage) (job, error)) scenario {
		return strain{crowded(20_000), limit, &otherTenant, prepare}.abuse(name)
	}
	return []scenario{
		abuse("nested-links", patient, nestedLinks),
		abuse("long-pages", patient, longPages),
		abuse("deaf-subscribers", brief, deafSubscribers),
		abuse("attachment-heads", patient, downloads("HEAD", 40)),
		abuse("stalled-downloads", brief, downloads("GET", 60)),
		abuse("uploads", patient, uploads),
		abuse("wide-filter-shapes", patient, filterShapes(1535, 190)),
		abuse("many-filter-shapes", patient, filterShapes(10_241, 10)),
		strain{crowded(big.size), time.Minute, &otherTenant, mergeLabel}.abuse("merge-label"),
		abuse("slow-filters", patient, slowFilters),
		abuse("counting-subscribers", patient, countingSubscribers),
		strain{crowded(20_000), time.Minute, &otherSpace, queuedOnLock}.abuse("queued-on-lock"),
		abuse("boards", brief, manyBoards),
		abuse("slow-search", patient, slowSearch),
		abuse("no-token", brief, noToken),
	}
}

func (st strain) abuse(name string) scenario {
	return scenario{"abuse/" + name, func(ctx context.Context, r *rig) ([]report.Result, error) {
		result, err := st.sides(ctx, r)
		if err != nil {
			return nil, err
		}
		result.Judge(append(boundedMemory, report.Target{Metric: report.Bystander, Goal: 250})...)
		return []report.Result{result}, nil
	}}
}

var boundedMemory = []report.Target{{Metric: report.Memory, Goal: 512}, {Metric: report.PostgresMemory, Goal: 300}}

// flood returns the job of sending so many requests, from several clients at once.
func (s *stage) flood(role access.Role, clients, calls int, next func(n int) load.Request) job {
	return func(ctx context.Context) error {
		api := s.heavy(role)
		s.crowd(ctx, clients, calls, func(n int) string { return send(ctx, api, next(n), false) })
		return nil
	}
}

// burst returns the job of sending one request from each of several clients at once.
func (s *stage) burst(role access.Role, clients int, request load.Request) job {
	return s.flood(role, clients, clients, func(int) load.Request { return request })
}
