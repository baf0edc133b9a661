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
	watches, err := r.stopwatches(ctx)
	if err != nil {
		return nil, err
	}
	seed := cmp.Or(r.Seed, 1+rand.Uint64N(1e9))
	generator := randop.New(schema(), seed)
	survey, err := watches[0].conn.Do(load.GraphQL(randop.Survey, nil))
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
	latencies := make([][]time.Duration, len(watches))
	var refused int
	for end := time.Now().Add(10 * time.Duration(r.Rounds) * r.Round); time.Now().Before(end) || len(latencies[0]) == 0; {
		operation := generator.Query()
		request, took := load.GraphQL(operation.Query, operation.Variables), make([]time.Duration, len(watches))
		for turn := range watches {
			n, start := (len(latencies[0])+turn)%len(watches), time.Now()
			body, failure := watches[n].conn.Do(request)
			if failure == nil {
				took[n] = time.Since(start)
			} else if body == nil {
				return nil, fmt.Errorf("with --seed %d: %w", seed, failure)
			}
			if n > 0 {
				continue
			}
			all = append(all, timed{operation, time.Since(start), len(body)})
			// Random arguments are often rightly refused. Only the server's own faults count as failures.
			if gjson.GetBytes(body, "errors.#(extensions.status>=500)").Exists() {
				err = fmt.Errorf("with --seed %d, query %d: %w", seed, len(all), failure)
			} else if failure != nil {
				refused++
			}
		}
		// The rates are of the queries that every side served.
		for n := 0; n < len(took) && !slices.Contains(took, 0); n++ {
			latencies[n] = append(latencies[n], took[n])
		}
	}
	slices.SortFunc(all, func(a, b timed) int { return cmp.Compare(b.Took, a.Took) })
	var slowest strings.Builder
	for _, operation := range all[:min(kept, len(all))] {
		_ = json.NewEncoder(&slowest).Encode(operation) // It was sent as JSON.
	}
	note := fmt.Sprintf("seed %d drew %d queries, of which %d were refused; the slowest took %.0f ms (see slowest.jsonl in the cache folder)",
		seed, len(all), refused, all[0].Took.Seconds()*1000)
	result := report.Result{Name: "random/queries", Note: note}
	for n, watch := range watches {
		result.Sides = append(result.Sides, report.Summarize(watch.name, 1, load.Serial(latencies[n]...)))
	}
	r.judge(&result)
	return []report.Result{result}, cmp.Or(err, os.WriteFile(r.path("slowest.jsonl"), []byte(slowest.String()), 0o644))
}
