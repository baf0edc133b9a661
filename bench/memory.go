package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
)

// ceilingMB is the memory, of Docket or of PostgreSQL, at which a watched process is killed to spare the machine.
const ceilingMB = 2000

var memoryLine = regexp.MustCompile(`(?m)^(\w+):\s*(\d+) kB`)

// megabytes returns the figures in one of a process's files under /proc, or none once it has ended.
func megabytes(pid int, file string) map[string]float64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	figures := map[string]float64{}
	for _, match := range memoryLine.FindAllStringSubmatch(string(text), -1) {
		kilobytes, _ := strconv.ParseFloat(match[2], 64) // It is all digits.
		figures[match[1]] = kilobytes / 1024
	}
	return figures
}

// resetPeak has Linux forget the process's highest use of memory. Elsewhere memory goes unmeasured.
func (p *process) resetPeak() {
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", p.Pid), []byte("5"), 0)
}

// peakMB returns the highest resident memory. Of the pages that it shares, such as Node's code, a process counts its share.
func (p *process) peakMB() float64 {
	now := megabytes(p.Pid, "smaps_rollup")
	return megabytes(p.Pid, "status")["VmHWM"] - now["Rss"] + now["Pss"]
}

// privateMB returns the memory of a database's PostgreSQL backends, without the shared buffers.
func (r *rig) privateMB(ctx context.Context, database string) (total float64) {
	rows, _ := r.admin.Query(ctx, "SELECT pid FROM pg_stat_activity WHERE datname = $1", database)
	backends, _ := pgx.CollectRows(rows, pgx.RowTo[int]) // A lost sample is made up for by the next.
	for _, pid := range backends {
		total += megabytes(pid, "status")["RssAnon"]
	}
	return total
}

// watchMemory samples the memory of a Docket and of its database's backends, and kills a Docket that passes the ceiling.
// The function that it returns ends the watch, and returns the peaks as a side that took so long.
func (r *rig) watchMemory(ctx context.Context, p *process, database string) func(name string, took time.Duration) report.Side {
	var resident float64
	var strain report.Strain
	sample := func() {
		resident = max(resident, megabytes(p.Pid, "status")["VmHWM"])
		strain.PostgresMB = max(strain.PostgresMB, r.privateMB(ctx, database))
	}
	over, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for ticks := time.Tick(50 * time.Millisecond); !strain.Stopped; {
			select {
			case <-over:
				sample()
				return
			case <-ticks:
				sample()
				strain.Stopped = max(resident, strain.PostgresMB) > ceilingMB && p.Kill() == nil
			}
		}
	}()
	return func(name string, took time.Duration) report.Side {
		close(over)
		<-done
		side := report.Summarize(name, 1, load.Serial(took))
		side.PeakMB, side.Strain = resident, &strain
		return side
	}
}
