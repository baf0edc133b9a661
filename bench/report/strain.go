package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Probes are what a bystander does, in the order of the table's columns.
var Probes = []string{"Drag", "Live", "Read", "Ready"}

// Strain is what one heavy job did to a fresh server. The side's rate is that of the whole job.
type Strain struct {
	// Outcome is what the heavy caller got.
	Outcome string `json:"outcome"`
	// Stopped says that the server was killed for its use of memory.
	Stopped    bool    `json:"stopped,omitempty"`
	PostgresMB float64 `json:"postgresMB"`
	// Bystander holds the p99 of each probe, in milliseconds.
	Bystander map[string]float64 `json:"bystanderP99Ms,omitempty"`
	// Failures counts the bystander's requests that failed.
	Failures int `json:"bystanderFailures,omitempty"`
}

func (s *Strain) slowestProbe() float64 {
	return slices.Max(append(slices.Collect(maps.Values(s.Bystander)), 0))
}

// Tally describes how often each outcome came, such as "8 answered, 4 RATE_LIMITED".
func Tally(outcomes map[string]int) string {
	var parts []string
	for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
		parts = append(parts, fmt.Sprint(outcomes[outcome], " ", outcome))
	}
	return strings.Join(parts, ", ")
}

func (r *Report) strains() table {
	header := []string{"Scenario", "Side", "Seconds", "Docket MB", "PostgreSQL MB"}
	for _, probe := range Probes {
		header = append(header, probe+" p99 ms")
	}
	return r.sides(append(header, "Failed", "The heavy caller got"), func(s Side) []string {
		if s.Strain == nil {
			return nil
		}
		cells, outcome := []string{number(1 / s.Rate()), number(s.PeakMB), number(s.Strain.PostgresMB)}, s.Strain.Outcome
		for _, probe := range Probes {
			cells = append(cells, number(s.Strain.Bystander[probe]))
		}
		if s.Strain.Stopped {
			outcome += "; the server was STOPPED for its memory"
		}
		return append(cells, count(s.Strain.Failures), outcome)
	})
}
