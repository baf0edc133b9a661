package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
)

// table is a header and its rows.
type table [][]string

// sides has a row for each side that has cells, after the names of its scenario and its own.
func (r *Report) sides(header []string, cells func(Side) []string) table {
	rows := table{header}
	for _, result := range r.Results {
		name := result.Name
		for _, s := range result.Sides {
			if row := cells(s); row != nil {
				rows, name = append(rows, append([]string{name, s.Name}, row...)), ""
			}
		}
	}
	return rows
}

func (r *Report) figures() table {
	return r.sides([]string{"Scenario", "Side", "Clients", "Per second", "Spread", "p50 ms", "p99 ms", "SQL", "KB", "Peak MB"}, func(s Side) []string {
		if s.Strain != nil {
			return nil
		}
		spread := ""
		if len(s.Rates) > 1 {
			spread = fmt.Sprintf("±%.0f%%", 100*s.Spread())
		}
		return []string{count(s.Clients), number(s.Rate()), spread,
			number(s.P50), number(s.P99), count(s.Statements), number(float64(s.Bytes) / 1000), number(s.PeakMB)}
	})
}

func (r *Report) targets() table {
	rows := table{{"Scenario", "Figure", "Against", "Measured", "Target", "Verdict"}}
	for _, v := range r.verdicts() {
		unit, bound, outcome := "×", "at most ", "met"
		if v.Against == "" {
			unit = map[Metric]string{Rate: "/s", P50: " ms", P99: " ms", Memory: " MB", PostgresMemory: " MB", Bystander: " ms"}[v.Metric]
		}
		if v.Metric == Rate {
			bound = "at least "
		}
		goal := fmt.Sprint(bound, v.Goal, unit)
		if v.Goal == 0 {
			goal, outcome = "", "reported"
		} else if v.Margin() < 1 {
			outcome = "MISSED"
		}
		rows = append(rows, []string{v.scenario, string(v.Metric), v.Against, number(v.Ratio) + unit, goal, outcome})
	}
	return rows
}

func (r *Report) remarks() (lines []string) {
	for _, result := range r.Results {
		if result.Note != "" {
			lines = append(lines, result.Name+": "+result.Note)
		}
		if result.Error != "" {
			lines = append(lines, result.Name+" FAILED: "+result.Error)
		}
	}
	if len(r.Untimed) > 0 {
		lines = append(lines, "Not timed: "+strings.Join(r.Untimed, ", "))
	}
	return lines
}

// Print writes the figures, and then the targets with the worst first.
func (r *Report) Print(w io.Writer) {
	for _, rows := range []table{r.figures(), r.strains(), r.targets()} {
		if len(rows) == 1 {
			continue
		}
		aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for _, row := range rows {
			fmt.Fprintln(aligned, strings.Join(row, "\t"))
		}
		fmt.Fprintln(aligned)
		_ = aligned.Flush() // The JSON holds it all too.
	}
	for _, line := range r.remarks() {
		fmt.Fprintln(w, line)
	}
}

func (t table) markdown() string {
	var out strings.Builder
	for n, row := range t {
		fmt.Fprintf(&out, "| %s |\n", strings.Join(row, " | "))
		if n == 0 {
			fmt.Fprintf(&out, "|%s\n", strings.Repeat("---|", len(row)))
		}
	}
	return out.String()
}

// number keeps about three digits, and leaves out what was not measured.
func number(x float64) string {
	switch {
	case x == 0:
		return ""
	case x >= 100:
		return fmt.Sprintf("%.0f", x)
	case x >= 10:
		return fmt.Sprintf("%.1f", x)
	default:
		return fmt.Sprintf("%.2f", x)
	}
}

func count(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}
