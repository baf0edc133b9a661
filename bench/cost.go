package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/docket/docket/bench/report"
)

func costs() []scenario { return []scenario{cost(wholeBoard), cost(oneIssue)} }

// cost compares the default settings with a server that does without what can be turned off, one that has all its
// telemetry on, and a client that takes gzip.
func cost(q read) scenario {
	return scenario{"cost/" + q.name, func(ctx context.Context, r *rig) ([]report.Result, error) {
		defer r.closeTo(len(r.closers))
		collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, spans *http.Request) { _, _ = io.Copy(io.Discard, spans.Body) }))
		r.onClose(collector.Close)
		p, err := r.project(ctx, r.home(), big)
		if err != nil {
			return nil, err
		}
		var contenders []contender
		var targets []report.Target
		for _, side := range []struct {
			name  string
			flags []string
		}{
			{"defaults", nil},
			{"no logs or timers", []string{"--log-level", "error", "--rate-limit", "0", "--request-timeout", "0"}},
			{"metrics and traces", []string{"--metrics-listen", freeAddress(), "--otlp-endpoint", collector.URL}},
			{"gzip", nil},
		} {
			s, err := r.serve(ctx, today, side.name, r.home().database, side.flags...)
			if err != nil {
				return nil, err
			}
			c := r.caller(side.name, mainTenant, requests(q.docket, p, big.size), s.docket)
			c.Endpoints[0].Gzip = side.name == "gzip"
			contenders, targets = append(contenders, c), append(targets, report.Target{Metric: report.Rate, Against: side.name})
		}
		return r.compare(ctx, 2, contenders, targets[1:]...)
	}}
}
