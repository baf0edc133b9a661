// Package report holds what the benchmarks measured, judges it against the targets, and presents it.
package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"slices"
	"time"

	"github.com/docket/docket/bench/load"
)

// Report is the latest result of each scenario.
type Report struct {
	Machine string   `json:"machine"`
	Results []Result `json:"results"`
	// Untimed lists the schema's root fields that no result covers.
	Untimed []string `json:"untimed,omitempty"`
}

// Result is one scenario's outcome. Its first side is Docket, with which the targets compare the others.
type Result struct {
	Name    string    `json:"name"`
	Commit  string    `json:"commit"`
	At      time.Time `json:"at"`
	Sides   []Side    `json:"sides"`
	Targets []Target  `json:"targets,omitempty"`
	// Fields are the schema's root fields that it used, such as Query.board.
	Fields []string `json:"fields,omitempty"`
	Note   string   `json:"note,omitempty"`
	Error  string   `json:"error,omitempty"`
}

// Side is one contender's figures. Zero stands for one that was not measured.
type Side struct {
	Name    string `json:"name"`
	Clients int    `json:"clients"`
	// Rates holds each round's operations a second.
	Rates      []float64 `json:"rates"`
	P50        float64   `json:"p50Ms,omitempty"`
	P99        float64   `json:"p99Ms,omitempty"`
	Statements int       `json:"statements,omitempty"`
	Bytes      int       `json:"responseBytes,omitempty"`
	PeakMB     float64   `json:"peakMB,omitempty"`
	Strain     *Strain   `json:"strain,omitempty"`
}

// Summarize returns a side's rates, and the percentiles of all its rounds together.
func Summarize(name string, clients int, rounds ...load.Sample) Side {
	side := Side{Name: name, Clients: clients}
	var all []time.Duration
	for _, round := range rounds {
		side.Rates, all = append(side.Rates, round.Rate), append(all, round.Latencies...)
	}
	if slices.Sort(all); len(all) > 0 {
		at := func(share float64) float64 { return all[int(math.Ceil(share*float64(len(all))))-1].Seconds() * 1000 }
		side.P50, side.P99 = at(0.5), at(0.99)
	}
	return side
}

// Rate returns the median of the rounds.
func (s Side) Rate() float64 {
	rates := slices.Sorted(slices.Values(s.Rates))
	return (rates[(len(rates)-1)/2] + rates[len(rates)/2]) / 2
}

// Spread returns half the distance from the slowest round to the fastest, as a share of the median.
func (s Side) Spread() float64 { return (slices.Max(s.Rates) - slices.Min(s.Rates)) / 2 / s.Rate() }

// Metric is a figure that two sides are compared by.
type Metric string

// Rate has to reach its goal, and the others to stay within theirs.
const (
	Rate   Metric = "rate"
	P50    Metric = "p50"
	P99    Metric = "p99"
	Memory Metric = "memory"
	// PostgresMemory and Bystander are figures of a Strain.
	PostgresMemory Metric = "PostgreSQL's memory"
	Bystander      Metric = "bystander's p99"
)

func (m Metric) of(s Side) float64 {
	strain := cmp.Or(s.Strain, &Strain{})
	return map[Metric]float64{Rate: s.Rate(), P50: s.P50, P99: s.P99, Memory: s.PeakMB,
		PostgresMemory: strain.PostgresMB, Bystander: strain.slowestProbe()}[m]
}

// Target bounds Docket's figure as a multiple of another side's.
type Target struct {
	Metric Metric `json:"metric"`
	// Against names the other side. Without one, the goal bounds the figure itself.
	Against string `json:"against,omitempty"`
	// Goal is zero for a ratio that is only reported.
	Goal  float64 `json:"goal,omitempty"`
	Ratio float64 `json:"ratio"`
}

// Judge works out each target whose sides were measured.
func (r *Result) Judge(targets ...Target) {
	for _, t := range targets {
		t.Ratio = t.Metric.of(r.Sides[0])
		if t.Against != "" {
			other := slices.IndexFunc(r.Sides, func(s Side) bool { return s.Name == t.Against })
			if other < 0 || t.Metric.of(r.Sides[other]) == 0 {
				continue
			}
			t.Ratio /= t.Metric.of(r.Sides[other])
		}
		if t.Ratio > 0 {
			r.Targets = append(r.Targets, t)
		}
	}
}

// Margin is 1 for a target that is just met, and less for one that is missed.
func (t Target) Margin() float64 {
	switch {
	case t.Goal == 0:
		return math.Inf(1)
	case t.Metric == Rate:
		return t.Ratio / t.Goal
	default:
		return t.Goal / t.Ratio
	}
}

// Merge adds results, each in the place of an earlier one of its name.
func (r *Report) Merge(results ...Result) {
	for _, result := range results {
		if at := slices.IndexFunc(r.Results, func(old Result) bool { return old.Name == result.Name }); at >= 0 {
			r.Results[at] = result
		} else {
			r.Results = append(r.Results, result)
		}
	}
}

type verdict struct {
	scenario string
	Target
}

// verdicts returns all targets, the worst first.
func (r *Report) verdicts() (all []verdict) {
	for _, result := range r.Results {
		for _, t := range result.Targets {
			all = append(all, verdict{result.Name, t})
		}
	}
	slices.SortStableFunc(all, func(a, b verdict) int { return cmp.Compare(a.Margin(), b.Margin()) })
	return all
}

// Read returns the report in a file, or an empty one where there is no file.
func Read(path string) (*Report, error) {
	var r Report
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &r, nil
	} else if err != nil {
		return nil, err
	}
	return &r, json.Unmarshal(text, &r)
}

// Write saves the report as JSON.
func (r *Report) Write(path string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}
