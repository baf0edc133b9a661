package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/graph/randop"
)

// random times queries drawn from the schema, to find the cliffs that no scenario names. It saves the slowest.
func random(ctx context.Context, r *rig) ([]report.Result, error) {
	const kept = 10
	watch, err := r.stopwatch(ctx)
	if err != nil {
		return nil, err
	}
	seed := cmp.Or(r.Seed, 1+rand.Uint64N(1e9))
	generator := randop.New(schema(), seed)
	survey, err := watch.conn.Do(load.GraphQL(randop.Survey, nil))
	if err == nil {
		err = generator.Learn(survey)
	}
	if err != nil {
		return nil, err
	}

	type timed struct {
		randop.Operation
		Took  time.Duration `json:"nanoseconds"`
		Bytes int           `json:"responseBytes"`
	}
	var all []timed
	var latencies []time.Duration
	var refused int
	for end := time.Now().Add(10 * time.Duration(r.Rounds) * r.Round); time.Now().Before(end) || len(latencies) == 0; {
		operation := generator.Query()
		request, start := load.GraphQL(operation.Query, operation.Variables), time.Now()
		body, failure := watch.conn.Do(request)
		all = append(all, timed{operation, time.Since(start), len(body)})
		// Random arguments are often rightly refused. Only the server's own faults count as failures.
		status := gjson.GetBytes(body, "errors.#(extensions.status>=500).extensions.status")
		switch {
		case failure == nil:
			latencies = append(latencies, all[len(all)-1].Took)
		case body == nil:
			return nil, fmt.Errorf("with --seed %d: %w", seed, failure)
		case status.Exists():
			err = fmt.Errorf("with --seed %d, query %d: %w", seed, len(all), failure)
		default:
			refused++
		}
	}
	slices.SortFunc(all, func(a, b timed) int { return cmp.Compare(b.Took, a.Took) })
	var slowest strings.Builder
	for _, operation := range all[:min(kept, len(all))] {
		_ = json.NewEncoder(&slowest).Encode(operation) // It was sent as JSON.
	}
	note := fmt.Sprintf("seed %d drew %d queries, of which %d were refused; the slowest took %.0f ms (see slowest.jsonl in the cache folder)",
		seed, len(all), refused, all[0].Took.Seconds()*1000)
	return []report.Result{{Name: "random/queries", Note: note, Sides: []report.Side{report.Summarize(docket, 1, load.Serial(latencies...))}}},
		cmp.Or(err, os.WriteFile(r.path("slowest.jsonl"), []byte(slowest.String()), 0o644))
}
